kind: hypothesis
date: 2026-12-25
title: Status on 500 tasks is no slower than importing scipy.stats
metric: time
where: {id: status-small}
arm: onrecord
against: reference
keep_at: 0%
