kind: revision
date: '2026-10-25'
action: withdraw
of: timings-1
reason: A synthetic reason.
