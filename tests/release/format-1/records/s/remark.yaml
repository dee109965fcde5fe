kind: revision
date: '2026-10-25'
action: note
reason: A synthetic reason.
