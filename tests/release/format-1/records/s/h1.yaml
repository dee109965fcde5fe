kind: hypothesis
date: '2026-10-25'
metric: cost_per_success
keep_at: 20%
drop_below: 8%
max_half_width: 30%
guards:
- metric: acceptance
  margin: 15pp
  mode: observed
- metric: slow
  at_most: 0.9
decide_by: '2026-11-08'
arm: new
against: old
