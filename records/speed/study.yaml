kind: study
date: 2026-12-25
title: Is onrecord fast enough at scale?
body: |
  Each benchmark sets onrecord against a reference that does the least that the job allows, or against itself
  on a tenth of the input. Both sides take turns within one run of `make bench`, on synthetic data.

  A ratio is written as an improvement: at most 4 times as long is an improvement of at least -300%.
metrics:
  time:
    {stat: geomean, of: seconds, unit: s, better: lower, title: Wall time,
     definition: "Of the whole process, start-up included. Only the interval is timed within a process."}
  memory: {stat: geomean, of: peak_megabytes, unit: MB, better: lower, title: Peak memory}
threats:
  - One virtual machine with two cores. With more cores, DuckDB's references gain more than onrecord does.
  - "The authors tune the code on these very benchmarks, in trials that are not published. Only the run of record is."
  - "The importer and the interval code had been timed, in other ways, before these claims were sealed."
  - "Each interval is at 95% on its own, with no allowance for the number of claims."
