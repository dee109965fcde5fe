kind: baseline
date: 2026-10-25
title: Where the service stood
measurements:
  accounts:
    {title: Self-service accounts, value: 7, unit: accounts, source: "DSHREM's write-up",
     note: "Accounts rather than people, and without those made for testing."}
  domain_opened: {title: The public domain opened, value: "2026-10-18", source: "DSHREM's write-up"}
  extension_version:
    {title: Editor extension, value: "0.10.9", source: "DSHREM's write-up", note: Its CI run passed.}
  runtime_checks:
    {title: Runtime regression checks passed, value: 61, unit: checks, date: 2026-10-24,
     source: "DSHREM's runtime verification receipt"}
  knowledge_checks:
    {title: Knowledge checks passed, value: 32, unit: checks, date: 2026-10-24,
     source: "DSHREM's runtime verification receipt"}
  browser_checks:
    {title: Signed-in browser checks passed, value: 4, unit: checks, date: 2026-10-24,
     source: "DSHREM's runtime verification receipt"}
  https_flows:
    {title: Public HTTPS flows passed, value: 6, unit: flows, date: 2026-10-24, note: Out of six.,
     source: "DSHREM's runtime verification receipt"}
  editor_checks:
    {title: Editor checks passed, value: 821, unit: checks, date: 2026-10-24,
     source: "DSHREM's runtime verification receipt"}
  coordinator_calls:
    {title: Paid coordinator calls, value: 7, unit: calls, date: 2026-10-24,
     note: "On the low-cost route. All were settled, and none was pending.",
     source: "DSHREM's runtime verification receipt"}
  coordinator_cost:
    {title: Provider cost of the coordinator calls, value: 0.0026731264, unit: USD, date: 2026-10-24,
     source: "DSHREM's runtime verification receipt"}
  first_paid_attempts:
    {title: First paid attempts, value: 2, unit: attempts, date: 2026-10-18,
     note: "An allow-list declared beforehand rejected one draft, and a person made the correction that was accepted.",
     source: "DSHREM's first public receipt"}
  first_paid_cost:
    {title: Provider cost of the first paid attempts, value: 0.00016842, unit: USD, date: 2026-10-18,
     source: "DSHREM's first public receipt"}
  cost_per_success: {unknown: The benchmark has not been run.}
  task_cost: {unknown: The benchmark has not been run.}
  acceptance: {unknown: The benchmark has not been run.}
  p50_latency: {unknown: The benchmark has not been run.}
  p95_latency: {unknown: The benchmark has not been run.}
  input_tokens: {unknown: The benchmark has not been run.}
  output_tokens: {unknown: The benchmark has not been run.}
  input_per_success: {unknown: The benchmark has not been run.}
  cache_hit_rate: {unknown: The benchmark has not been run.}
  peak_memory: {unknown: The benchmark has not been run.}
  cpu_time: {unknown: The benchmark has not been run.}
  error_rate: {unknown: The benchmark has not been run.}
  paid_retries: {unknown: The benchmark has not been run.}
  failed_patches: {unknown: The benchmark has not been run.}
  wrong_tool: {unknown: The benchmark has not been run.}
  unexplained_escalations: {unknown: The benchmark has not been run.}
  setup_time: {unknown: The editors have not been compared.}
  editor_memory: {unknown: The editors have not been compared.}
  editor_advantage: {title: Advantage of either editor, unknown: The editors have not been compared.}
