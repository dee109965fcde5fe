"""Whether the study's own reasons to stop have been met."""

from collections.abc import Mapping
from typing import Literal

from onrecord.errors import listing
from onrecord.figures import count
from onrecord.ledger.study import Ledger
from onrecord.records.fields import listed
from onrecord.records.study import Condition, KillCriterion
from onrecord.tables.frame import is_any_of, is_unknown
from onrecord.verdicts.claims import latest_decision
from onrecord.verdicts.observations import Observations
from onrecord.verdicts.overview import KillState
from onrecord.verdicts.results import ClaimResult

_State = tuple[Literal["triggered", "clear", "undetermined"], str]
WITHOUT_FIGURES = ("not_measured", "not_comparable", "withdrawn")


def kill_state(
    ledger: Ledger,
    name: str,
    criterion: KillCriterion,
    claims: Mapping[str, ClaimResult],
    data: list[Observations],
) -> KillState:
    if criterion.when is None:
        state, reason = _decided(ledger, name)
    elif criterion.when.unknown:
        state, reason = _unknowns(criterion.when.unknown, data)
    else:
        state, reason = _verdicts(criterion.when, claims)
    return KillState(id=name, state=state, text=criterion.text, reason=reason)


def _decided(ledger: Ledger, name: str) -> _State:
    decision = latest_decision(ledger, f"study/{name}")
    if decision is None:
        return "undetermined", "It is left to a decision, and none is recorded."
    reason = f"Decided on {decision.date}" + (f": {decision.reason}" if decision.reason else ".")
    return "triggered" if decision.status == "triggered" else "clear", reason


def _verdicts(when: Condition, claims: Mapping[str, ClaimResult]) -> _State:
    names, wanted = when.all or when.any or [], list(map(str, listed(when.is_)))
    verdicts = {name: claims[name].verdict if name in claims else "not registered" for name in names}
    matching = [name for name in names if verdicts[name] in wanted]
    missing = [
        name
        for name in names
        if name not in matching and verdicts[name] in (*WITHOUT_FIGURES, "not registered")
    ]
    needed = len(names) if when.all else 1
    condition = f"It is met when {'all' if when.all else 'any'} of these are {' or '.join(wanted)}"
    states = (f"{name} is {verdicts[name].replace('_', ' ')}" for name in names)
    reason = f"{condition.replace('_', ' ')}: {listing(states, 10)}."
    if len(matching) >= needed:
        return "triggered", reason
    return "undetermined" if len(matching) + len(missing) >= needed else "clear", reason


def _unknowns(column: str, data: list[Observations]) -> _State:
    rows = gaps = 0
    for observed in data:
        terms = observed.terms
        metrics = (terms.study.metrics.get(name) for claim in terms.claims.values() for name in claim.metrics)
        # A protocol that neither records nor uses the column, such as one of timings, has no unknown in it.
        used = any(metric and column in metric.columns for metric in metrics)
        runs = [run_id for run_id, run in terms.runs.items() if used or column in run.columns]
        standing = observed.standing & is_any_of(observed.frame.run, runs)
        rows += int(standing.sum())
        gaps += int((standing & is_unknown(observed.frame.column(column))).sum())
    if gaps:
        return "triggered", f"The value of {column} is unknown in {gaps:,} of {count(rows, 'standing row')}."
    if rows:
        return "clear", f"The value of {column} is known in all {count(rows, 'standing row')}."
    return "undetermined", f"No standing run records {column} yet."
