kind: study
date: '2026-10-25'
title: 'A frozen synthetic study: größer, 速い'
body: All data here are synthetic.
metrics:
  cost:
    stat: mean
    of: cost
    unit: USD
    better: lower
  cost_per_success:
    stat: ratio
    of: cost
    per: accepted
    unit: USD
    better: lower
  acceptance:
    stat: rate
    of: accepted
    better: higher
  total:
    stat: sum
    of: cost
    unit: USD
    better: lower
  time:
    stat: geomean
    of: seconds
    unit: s
    better: lower
  median:
    stat: p50
    of: seconds
    unit: s
    better: lower
    by: class
  slow:
    stat: rate
    of: seconds
    above: 30
    better: lower
  value:
    stat: mean
    of: roi
    better: higher
checkpoints:
  first:
    date: '2026-11-08'
    title: First look
checklist:
  replayable: Every task replays.
kill_criteria:
  no-gain:
    text: Stop without a gain.
    when:
      all:
      - h1
      is:
      - refuted
  spend:
    text: Stop on unknown spend.
    when:
      unknown: cost
  manual:
    text: Stop if asked.
threats:
- The data are synthetic.
