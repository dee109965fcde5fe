kind: hypothesis
date: 2026-12-25
title: Building 2,000 claims takes at most 1.5 times as long as MkDocs alone
metric: time
where: {id: build}
arm: onrecord
against: reference
keep_at: -50%
