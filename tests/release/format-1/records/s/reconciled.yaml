kind: revision
date: '2026-10-25'
action: decide
of: run-1869ef35
reason: A synthetic reason.
status: clear
set:
  cost: 1.2
