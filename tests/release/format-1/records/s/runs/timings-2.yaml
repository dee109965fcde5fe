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
- digest: sha256:2a793b9627726ceb1cf4b66a1bb225223bb353ccac03cdeb0d1dca966f8fee2c
  format: csv
  name: project-results-5.csv
table: tables/timings-2.csv
table_digest: sha256:b6564ae22569f5acca4b6483105629d3f8383aa73a22d212e6a44dffe2caf56b
