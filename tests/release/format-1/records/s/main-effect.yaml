kind: hypothesis
date: '2026-10-25'
protocol: square
metric: cost
arm:
- bx
- by
against:
- ax
- ay
keep_at: 30%
drop_below: 10%
rule: estimate
