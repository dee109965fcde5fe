kind: hypothesis
date: 2026-12-25
title: lzma packs at least 15% tighter than bz2
body: This is the bold claim. It takes the reputation of lzma at its word.
metric: size
arm: lzma
against: bz2
keep_at: 15%
drop_below: 5%
guards:
  - {metric: round_trip, at_least: 1}
