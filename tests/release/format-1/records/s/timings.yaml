kind: protocol
date: '2026-10-25'
design: repeated
arms:
  old: {}
  new: {}
tasks:
- parse
- =1+1
