kind: run
date: '2026-12-25'
arms:
- fixed
- tokenomy
columns:
  accepted: number
  cost: number
  date: text
confounders:
  cache_warmth: null
estimated_cost: false
left_out:
  columns: []
  rows: {}
measured_at: '2026-07-27'
measured_at_from: date_option
options:
  date: '2026-07-27'
protocol: protocol
rows: 6
sources:
- digest: sha256:9525773eabcba9fb5abe29349bde5b1bcfeaf9f3f999f6c2247f439f256b9f9f
  format: csv
  name: tokenomy.csv
table: tables/reported.csv
table_digest: sha256:eb204687e71b9ff5c5c7ce5f34196a9d8da1c94cf78e1465dafd7081aefbe5b6
