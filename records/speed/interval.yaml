kind: hypothesis
date: 2026-12-25
title: One interval is at least 50 times as fast as a bootstrap
metric: time
where: {id: interval}
arm: onrecord
against: reference
keep_at: 98%
drop_below: 98%
