kind: hypothesis
date: '2026-10-25'
protocol: timings
metric: time
keep_at: 5%
arm: new
against: old
