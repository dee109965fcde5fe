kind: study
date: 2026-12-25
title: Which of Python's compressors suits source code?
body: |
  Python ships three compressors, and `lzma` has a name for packing tightest. This study tries all three,
  at their default settings, on single files of Python's own standard library. We measured it with
  `onrecord run` and the script `examples/compress.py`.
metrics:
  size:
    {stat: ratio, of: packed_bytes, per: source_bytes, better: lower, title: Compressed size,
     definition: Bytes after compression for each byte of source.}
  time:
    {stat: geomean, of: compress_seconds, unit: s, better: lower, title: Time to compress,
     definition: "CPU time of the quickest of five tries, without starting Python or reading the file."}
  round_trip: {stat: rate, of: accepted, better: higher, title: Share of files that come back whole}
threats:
  - The files are all Python, and none is over a few hundred kilobytes. Larger inputs may rank the three otherwise.
  - The times are from one virtual machine with two cores.
  - "The files differ between Python releases, so another release gives slightly different sizes."
