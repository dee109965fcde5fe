kind: protocol
date: 2026-10-25
title: Two editors by two transports
body: |
  VSCodium with a local MCP server differs from VS Code with the hosted gateway in two ways at once.
  Running all four combinations tells the editor's effect from the transport's. Any differences are
  expected in set-up time, memory and the ways that tasks fail, with no direction stated.
arms:
  codium-local: {title: "VSCodium, local server", factors: {editor: VSCodium, transport: local}}
  codium-hosted: {title: "VSCodium, hosted gateway", factors: {editor: VSCodium, transport: hosted}}
  code-local: {title: "VS Code, local server", factors: {editor: VS Code, transport: local}}
  code-hosted: {title: "VS Code, hosted gateway", factors: {editor: VS Code, transport: hosted}}
tasks: {from: protocol}
held_equal: [date, model]
confounders: [price_changes, cache_warmth, quota_or_metered, machine_load, model_drift, observer]
