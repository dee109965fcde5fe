kind: run
date: '2026-12-25'
arms:
- bz2
- lzma
- zlib
columns:
  accepted: number
  compress_seconds: number
  cpu_seconds: number
  date: text
  exit_code: number
  machine_load: number
  packed_bytes: number
  peak_bytes: number
  position: number
  python: text
  seconds: number
  source_bytes: number
  stopped_by: text
confounders:
  machine_load: one-minute load average from 0.44 to 0.6, on 2 CPUs
estimated_cost: false
left_out:
  columns: []
  rows: {}
measured_at: '2026-12-25T20:56:20Z'
measured_at_from: runner
options:
  format: json
  keep:
  - accepted
  - compress_seconds
  - cpu_seconds
  - date
  - exit_code
  - machine_load
  - packed_bytes
  - peak_bytes
  - position
  - python
  - seconds
  - source_bytes
  - stopped_by
protocol: protocol
rows: 108
sources:
- digest: sha256:158e31c6aaf50803b9d15c49c5091dd4853424f7d476d6acda28f8cbe8fff99d
  format: json
  name: attempts.jsonl
table: tables/run-2be1c4a4.csv
table_digest: sha256:d172ae948f377620c2c512fffb6177a162c6f05879d587ef88c450252751982c
