kind: forecast
date: 2026-10-25
title: On-demand tools save 5% to 15% of input tokens
metric: input_tokens
arm: tools
against: current
expect: [5%, 15%]
rule: estimate
guards:
  - {metric: wrong_tool, margin: 0pp, mode: observed}
