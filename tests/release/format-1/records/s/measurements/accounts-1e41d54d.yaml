kind: baseline
date: '2026-12-25'
measurements:
  accounts:
    source: Third synthetic export
    unit: accounts
    value: 9
