kind: revision
date: '2026-10-25'
action: decide
of: study/manual
reason: A synthetic reason.
status: clear
