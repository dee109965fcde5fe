kind: hypothesis
date: 2026-12-25
title: Ten times the rows to judge take at most 11 times the memory
metric: memory
where: {id: tenfold-rows}
arm: onrecord
against: reference
keep_at: -1000%
