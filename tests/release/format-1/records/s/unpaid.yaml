kind: hypothesis
date: '2026-10-25'
protocol: executed
metric: cost
keep_at: 5%
arm: new
against: old
