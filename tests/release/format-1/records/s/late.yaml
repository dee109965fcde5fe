kind: hypothesis
date: '2026-10-25'
metric: cost
keep_at: 1%
arm: new
against: old
