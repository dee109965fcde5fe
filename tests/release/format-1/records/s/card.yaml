kind: prices
date: '2026-10-25'
unit: USD
source: Synthetic rates
models:
  small:
    input: 1
    cached: 0.1
    cache_write: 1.25
    output: 4
