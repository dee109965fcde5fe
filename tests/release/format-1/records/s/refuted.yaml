kind: hypothesis
date: '2026-10-25'
metric: total
keep_at: 90%
drop_below: 70%
where:
  class: small
arm: new
against: old
