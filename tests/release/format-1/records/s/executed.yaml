kind: protocol
date: '2026-10-25'
arms:
  old:
    command:
    - sh
    - report.sh
    - '{price}'
  new:
    command:
    - sh
    - report.sh
    - "null"
    env:
      MODE: new
tasks:
- id: only
  price: 2
  check:
  - "true"
  timeout: 1m
runner:
  order: random
  seed: frozen
  ceiling:
    cost: 10
  pins:
  - report.sh
