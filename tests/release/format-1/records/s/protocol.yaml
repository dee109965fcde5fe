kind: protocol
date: '2026-10-25'
arms:
  old:
    title: Old
  new: {}
tasks:
- id: t01
  class: small
- id: t02
  class: large
- id: t03
  class: small
- id: t04
  class: large
- id: t05
  class: small
- id: t06
  class: large
- id: t07
  class: small
- id: t08
  class: large
- id: t09
  class: small
- id: t10
  class: large
- id: t11
  class: small
- id: t12
  class: large
- id: t13
  class: small
- id: t14
  class: large
- id: t15
  class: small
- id: t16
  class: large
- id: t17
  class: small
- id: t18
  class: large
- id: t19
  class: small
- id: t20
  class: large
replicates: 2
looks:
- 20
- 40
family: 2
held_equal:
- model
confounders:
- load
unknown_if:
  stopped_by: error
if_missing:
  accepted: false
may_drop: 10%
prices: card
