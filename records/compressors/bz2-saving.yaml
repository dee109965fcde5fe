kind: forecast
date: 2026-12-25
title: bz2 packs 5% to 15% tighter than zlib
metric: size
arm: bz2
against: zlib
expect: [5%, 15%]
guards:
  - {metric: round_trip, at_least: 1}
