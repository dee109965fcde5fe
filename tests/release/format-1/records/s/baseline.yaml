kind: baseline
date: '2026-10-25'
measurements:
  accounts:
    value: 7
    unit: accounts
    source: Synthetic export
    date: '2026-10-24'
  errors:
    value: 0
    source: Synthetic log
  version:
    value: 0.10.9
    source: Synthetic log
  tiny:
    value: 1.5e-07
    unit: s
    source: Synthetic log
  cost:
    unknown: Not measured.
