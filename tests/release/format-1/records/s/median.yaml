kind: hypothesis
date: '2026-10-25'
metric: median
keep_at: -3%
arm: new
against: old
