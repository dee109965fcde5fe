kind: hypothesis
date: 2026-12-25
title: Status on half a million tasks takes at most 4 times as long as DuckDB alone
metric: time
where: {id: status-many-tasks}
arm: onrecord
against: reference
keep_at: -300%
