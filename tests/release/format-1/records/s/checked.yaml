kind: revision
date: '2026-10-25'
action: recheck
reason: A synthetic reason.
