kind: protocol
date: '2026-10-25'
arms:
  ax:
    factors:
      editor: a
      transport: x
  ay:
    factors:
      editor: a
      transport: y
  bx:
    factors:
      editor: b
      transport: x
  by:
    factors:
      editor: b
      transport: y
tasks:
  from: protocol
scores:
  roi:
    signals:
      accepted: higher
    cost: cost
    band: class
