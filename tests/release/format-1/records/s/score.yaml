kind: hypothesis
date: '2026-10-25'
protocol: square
metric: value
arm: by
against: ax
keep_at: 0%
