kind: forecast
date: 2026-10-25
title: A local model is no cheaper
protocol: local-inference
metric: cost_per_success
arm: local
against: current
expect: [null, 0%]
rule: estimate
