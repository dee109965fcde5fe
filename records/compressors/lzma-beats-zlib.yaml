kind: hypothesis
date: 2026-12-25
title: lzma packs at least 5% tighter than zlib
metric: size
arm: lzma
against: zlib
keep_at: 5%
drop_below: 2%
guards:
  - {metric: round_trip, at_least: 1}
