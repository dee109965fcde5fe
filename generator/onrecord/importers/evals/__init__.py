"""Results of evaluation harnesses.

Besides the standard columns they share `stopped_by`, which is `error`, `timeout` or `limit` where an
attempt did not end by itself, and a column for each named score.
"""

from onrecord.importers.evals import coding_ethos, inspect_ai, lm_eval, promptfoo, swebench, tokenomy
from onrecord.importers.formats import Format

FORMATS: list[Format] = [
    inspect_ai.FORMAT,
    promptfoo.FORMAT,
    lm_eval.FORMAT,
    tokenomy.FORMAT,
    coding_ethos.FORMAT,
    swebench.FORMAT,
]
