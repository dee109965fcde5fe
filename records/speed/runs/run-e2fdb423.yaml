kind: run
date: '2026-12-26'
arms:
- onrecord
- reference
columns:
  peak_megabytes: number
  seconds: number
confounders:
  machine: Linux VM, 2 cores of a 2.8 GHz Intel Xeon, 24 GiB; Python 3.11.7, DuckDB 2.0.1, SciPy 1.17.1, MkDocs 1.6.1
estimated_cost: false
left_out:
  columns: []
  rows: {}
measured_at: '2026-12-26T07:42:44Z'
measured_at_from: file_modified
options: {}
protocol: protocol
rows: 100
sources:
- digest: sha256:3eb82cb25d34d15dd00430ba9b00535899bfcfd5c79fa3440eda72022361749f
  format: csv
  name: speed.csv
table: tables/run-e2fdb423.csv
table_digest: sha256:fa53ea06805e4941e2efa0e0803ee5251da4a6e85aa8131179b73804a10dfe56
