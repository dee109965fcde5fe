kind: revision
date: '2026-10-25'
action: decide
of: study/first
reason: A synthetic reason.
status: done
