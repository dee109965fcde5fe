kind: forecast
date: 2026-10-25
title: The transport does not change the cost of a success
body: |
  The model is the same in every arm. The write-up puts no number on the same cost, so the 10% is ours.
protocol: editors
metric: cost_per_success
arm: [codium-local, code-local]
against: [codium-hosted, code-hosted]
expect: [-10%, 10%]
rule: estimate
decide_by: 2026-12-24
