kind: hypothesis
date: 2026-12-25
title: zlib takes at most a quarter of the time of lzma
metric: time
arm: zlib
against: lzma
keep_at: 75%
drop_below: 50%
guards:
  - {metric: round_trip, at_least: 1}
