kind: baseline
date: '2026-12-25'
measurements:
  total:
    causal: false
    date: '2026-08-31'
    source: 2 events in events.csv
    sources:
    - digest: sha256:28d4e8652b2101053b9acba95d7bdb63ef4fd0c72d5f3c91d949b9f27a85daa0
      format: csv
      name: events.csv
    unit: USD
    value: 3.5
    window:
      from: '2026-08-01T00:00:00Z'
      to: '2026-09-01T00:00:00Z'
