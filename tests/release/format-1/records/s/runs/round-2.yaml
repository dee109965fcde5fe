kind: run
date: '2026-12-25'
arms:
- new
- old
columns:
  accepted: number
  cached_tokens: number
  cost: number
  input_tokens: number
  model: text
  output_tokens: number
  seconds: number
  stopped_by: text
confounders:
  load: null
estimated_cost: true
left_out:
  columns: []
  rows: {}
measured_at: '2026-12-25T21:00:04Z'
measured_at_from: file_modified
options: {}
protocol: protocol
rows: 40
sources:
- digest: sha256:948088954a9e00043a7e6ef5485157df0bd1e21944f09cdd7cb1e63c1c34d751
  format: csv
  name: project-results-2.csv
table: tables/round-2.csv
table_digest: sha256:19d1540ab19042adc00167f307daae156a0518f328f51bfb3892530f2b3652f4
