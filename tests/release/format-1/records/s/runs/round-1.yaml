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
  load: idle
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
- digest: sha256:e07049d916f532feb281495090cc2f309e607183edabcd7558cee11b3e887cc3
  format: csv
  name: project-results-1.csv
table: tables/round-1.csv
table_digest: sha256:76fb5b60612bfa0104a4ae0f08834bf70ba802f194d21d962c9aa756f5a3ce81
