kind: forecast
date: 2026-10-25
title: Caching saves 5% to 20% of a task's cost
metric: task_cost
arm: caching
against: current
expect: [5%, 20%]
rule: estimate
guards:
  - {metric: cache_hit_rate, at_least: 0.01}
