kind: run
date: '2026-12-25'
arms:
- ax
- ay
- bx
- by
columns:
  accepted: number
  cost: number
confounders: {}
estimated_cost: false
left_out:
  columns: []
  rows: {}
measured_at: '2026-12-25T21:00:05Z'
measured_at_from: file_modified
options: {}
protocol: square
rows: 80
sources:
- digest: sha256:ce52ef441e6834ba2080de1e62873d8f346373f8e7aa33f827f3089a4a257321
  format: csv
  name: project-results-3.csv
table: tables/square-run.csv
table_digest: sha256:c43fe1ec0f33601b26cd0a44d16d53b905887545a335ef0e8967297c32641e97
