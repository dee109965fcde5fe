kind: revision
date: '2026-10-25'
action: amend
of: refuted
reason: A synthetic reason.
set:
  keep_at: 10%
  drop_below: null
