kind: forecast
date: '2026-10-25'
metric: time
expect:
- 5%
- 35%
refuted_outside:
- 0%
- null
arm: new
against: old
