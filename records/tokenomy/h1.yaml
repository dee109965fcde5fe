kind: hypothesis
date: 2026-12-25
title: Routing uses fewer credits than one fixed model
metric: credits
arm: tokenomy
against: fixed
keep_at: 0%
guards:
  - {metric: acceptance, margin: 0pp, mode: observed}
