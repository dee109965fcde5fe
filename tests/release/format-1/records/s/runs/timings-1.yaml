kind: run
date: '2026-12-25'
arms:
- new
- old
columns:
  seconds: number
confounders: {}
estimated_cost: false
left_out:
  columns: []
  rows: {}
measured_at: '2026-12-25T21:00:05Z'
measured_at_from: file_modified
options: {}
protocol: timings
rows: 24
sources:
- digest: sha256:d5e93eb6910f2f982807fc7fb2d9e231c3ff060536140e7ece967c6fbf0216ba
  format: csv
  name: project-results-4.csv
table: tables/timings-1.csv
table_digest: sha256:903561da41b878b5ffa69ff02c6e9b7b821f4cfad688e598522e1d346f5cad6f
