kind: hypothesis
date: 2026-12-25
title: Ten times the claims take at most 11 times as long
metric: time
where: {id: tenfold-claims}
arm: onrecord
against: reference
keep_at: -1000%
