kind: protocol
date: 2026-10-25
title: A local model against the provider's
body: |
  Not planned for this round. The host has no accelerator, and cost here includes hardware, energy and
  the operator's time.
arms:
  current: {title: The provider's model}
  local: {title: A model on the host}
tasks: {from: protocol}
held_equal: [date]
