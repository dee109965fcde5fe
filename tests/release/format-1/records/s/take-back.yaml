kind: revision
date: '2026-10-25'
action: withdraw
of: refuted
reason: A synthetic reason.
