kind: revision
date: '2026-10-25'
action: withdraw
of: private
reason: A synthetic reason.
redact: true
