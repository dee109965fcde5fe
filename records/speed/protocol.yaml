kind: protocol
date: 2026-12-25
design: repeated
replicates: 5
arms:
  onrecord: {title: The work}
  reference: {title: What it is held against}
tasks:
  - {id: status-small, work: "status, 500 tasks in two arms", reference: importing scipy.stats}
  - {id: status-million, work: "status, 1 million rows over 5,000 tasks", reference: DuckDB grouping the table by task and arm}
  - {id: status-many-tasks, work: "status, 1 million rows over 500,000 tasks", reference: DuckDB grouping the table by task and arm}
  - {id: import-million, work: "import, 1 million rows", reference: DuckDB copying the file sorted}
  - {id: build, work: "build, 100 studies and 2,000 claims", reference: MkDocs alone on the exported tree}
  - {id: tenfold-import, work: "import, 10 million rows", reference: 1 million rows}
  - {id: tenfold-rows, work: "status, 10 million rows", reference: 1 million rows}
  - {id: tenfold-claims, work: "build, 100 studies and 2,000 claims", reference: 10 studies and 200 claims}
  - {id: tenfold-commits, work: "check, 2,000 commits that each add a measurement", reference: 200 commits}
  - {id: interval, work: one interval of a ratio over 500 tasks, reference: scipy.stats.bootstrap at its defaults}
confounders: [machine]
