# A protocol names this card with `prices: <this file's id>`.
unit: USD
source: TODO
# Per million tokens. Tokens with no price here make the cost unknown.
models:
  model-id: {input: TODO, cached: TODO, cache_write: TODO, output: TODO}
