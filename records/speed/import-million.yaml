kind: hypothesis
date: 2026-12-25
title: Importing a million rows takes at most 4 times as long as DuckDB alone
metric: time
where: {id: import-million}
arm: onrecord
against: reference
keep_at: -300%
