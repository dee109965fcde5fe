kind: protocol
date: 2026-10-25
title: Thirty tasks, with and without each change
body: |
  The tasks are to be real work from the project: ten small edits, ten changes across files, five repairs
  of a failing test, and five questions or documentation jobs with a checkable answer. The write-up does
  not name them, so this record gives only their number. An amendment before the first run can list them,
  and can narrow a claim to its class of task.

  Each change sits behind a flag. The arms take turns to go first, under the same ceiling for each task.
  The write-up sets its thresholds on the measured change, so the claims use the estimate, not its interval.
arms:
  current: {title: The agent as it is}
  intelligence: {title: With a language server}
  map: {title: With a repository map}
  editing: {title: With structural editing}
  caching: {title: With prompt caching and compaction}
  tools: {title: With tools loaded on demand}
  routing: {title: With audited routing}
  combined: {title: With every change that is kept}
tasks: 30
held_equal: [date, model]
confounders: [price_changes, cache_warmth, quota_or_metered, machine_load, model_drift, observer]
