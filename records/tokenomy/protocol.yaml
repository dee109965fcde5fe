kind: protocol
date: 2026-12-25
body: Each task ran in a fresh workspace and had to pass the same check in both arms. The arms took turns to go first.
arms:
  fixed: {title: GPT-5.6 Sol for every task}
  tokenomy: {title: Routed by Tokenomy}
tasks: [simple-answer, focused-fix, multi-step-quality]
confounders: [cache_warmth]
