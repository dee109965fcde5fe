kind: revision
date: '2026-10-25'
action: correct
of: baseline/accounts
reason: A synthetic reason.
set:
  value: 6
  source: Second synthetic export
