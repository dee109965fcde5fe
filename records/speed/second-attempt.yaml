# yaml-language-server: $schema=../../schemas/revision.json
kind: revision
date: 2026-12-26
action: note
of: run-e2fdb423
title: This run is the second attempt
body: |
  A restart of the machine cut off a first attempt, on the same code and an AMD EPYC processor, and its samples
  were lost. It had printed at least these ratios of time: `status-small` 0.789, `status-million` 3.16,
  `status-many-tasks` 3.04 and `import-million` 3.92.

  This attempt called `benchmarks/speed.py` once for each benchmark, from about 07:03 to 07:31 UTC. Both sides of
  a benchmark took turns within one call. The run's time is when the ten files were joined.
