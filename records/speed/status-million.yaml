kind: hypothesis
date: 2026-12-25
title: Status on a million rows takes at most 4 times as long as DuckDB alone
metric: time
where: {id: status-million}
arm: onrecord
against: reference
keep_at: -300%
