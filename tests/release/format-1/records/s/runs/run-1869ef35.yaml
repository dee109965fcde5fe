kind: run
date: '2026-12-25'
arms:
- new
columns:
  accepted: number
  cpu_seconds: number
  date: text
  exit_code: number
  machine_load: number
  peak_bytes: number
  position: number
  seconds: number
  stopped_by: text
confounders: {}
estimated_cost: false
left_out:
  columns: []
  rows: {}
measured_at: '2026-12-25T21:00:05Z'
measured_at_from: runner
options:
  format: json
  keep:
  - accepted
  - cpu_seconds
  - date
  - exit_code
  - machine_load
  - peak_bytes
  - position
  - seconds
  - stopped_by
protocol: executed
rows: 1
sources:
- digest: sha256:e58d825fb408c74a4202b8ffd4a57eb6bcdcf50e392a51177ec4adfc54399537
  format: json
  name: attempts.jsonl
table: tables/run-1869ef35.csv
table_digest: sha256:8c514bff24643a4febb969c56d43e9c6b400d8b2487cee079131722f8e64c234
