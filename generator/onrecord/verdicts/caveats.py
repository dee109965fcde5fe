"""What a reader has to know beside a verdict. Each caveat has a stable code and a sentence."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import islice

from onrecord.errors import listing
from onrecord.figures import count
from onrecord.ledger.study import Ledger, Terms
from onrecord.verdicts.looks import is_decisive
from onrecord.verdicts.results import Caveat, ClaimResult

MOST_TWINS = 10
_Notes = Iterator[tuple[str, str]]
_REGISTRATIONS = {
    "retrospective": "The claim was not sealed ahead of the tested arm's results, so they may have shaped it.",
    "rerun": "Results that this claim needs were withdrawn and measured again.",
    "after_baseline": "The claim was sealed ahead of the tested arm's results, but not of those it is compared against.",
}


def with_caveats(ledger: Ledger, claims: list[ClaimResult], acceptance: dict[str, str]) -> list[ClaimResult]:
    """`acceptance` says, for a claim whose tested arm fails more often unguarded, by how much."""
    alike = defaultdict(list)
    # Where the list of twins is cut short, the bad news stays on it.
    for claim in sorted(claims, key=lambda claim: claim.verdict == "supported"):
        alike[_comparison(ledger, claim)].append(claim)
    results = []
    for claim in claims:
        group, terms = alike[_comparison(ledger, claim)], ledger.terms(claim.protocol)
        twins = list(islice((other for other in group if other is not claim), MOST_TWINS))
        notes = [
            *_on_history(claim),
            *_on_twins(twins, len(group) - 1),
            *_on_data(terms, claim),
            *_on_runs(ledger, claim),
        ]
        notes += [("acceptance_fell", acceptance[claim.id])] if claim.id in acceptance else []
        caveats = [Caveat(code=code, text=text) for code, text in notes]
        results.append(claim.model_copy(update={"twins": [twin.id for twin in twins], "caveats": caveats}))
    return results


def brief(value: object) -> str:
    """An amended value, short enough for a sentence."""
    text = (
        "nothing"
        if value is None
        else value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False)
    )
    return text if len(text) <= 60 else text[:59] + "…"


def _comparison(ledger: Ledger, claim: ClaimResult) -> Hashable:
    """By what is measured, so that a metric under another name does not hide a twin."""
    metric = ledger.terms(claim.protocol).study.metrics.get(claim.metric)
    measure = (metric.of, metric.stat == "rate") if metric else claim.metric
    return measure, frozenset(claim.arms + claim.against_arms)


def _on_history(claim: ClaimResult) -> _Notes:
    if claim.registration in _REGISTRATIONS:
        yield claim.registration, _REGISTRATIONS[claim.registration]
    if claim.withdrawn and claim.cause != "claim_withdrawn":
        yield (
            "withdrawn_after_data",
            "The authors withdrew this claim after its data came. Its verdict stands.",
        )
    for earlier in claim.superseded:
        was = (
            earlier.verdict.replace("_", " ") if earlier.verdict else "one that a redaction has made unknown"
        )
        yield "superseded", f"Before {earlier.run} was withdrawn on {earlier.date}, the verdict was {was}."
    for change in claim.amendments:
        what = f"{change.field} of {change.of} from {brief(change.before)} to {brief(change.after)}"
        if not change.counted:
            yield (
                "late_amendment",
                f"The amendment {change.revision} came too late to change {what}, and does not count.",
            )
        elif change.before is not None or not change.field.startswith(("arms.", "metrics.")):
            yield "amended", f"The amendment {change.revision} changed {what}, before any results."


def _on_twins(twins: list[ClaimResult], total: int) -> _Notes:
    if twins:
        names = ", ".join(
            f"{twin.id} ({twin.verdict.replace('_', ' ')}, {twin.registration.replace('_', ' ')})"
            for twin in twins
        )
        more = f" and {total - len(twins):,} more" if total > len(twins) else ""
        yield "twin", f"The same measure and arms are also the subject of {names}{more}."


def _on_data(terms: Terms, claim: ClaimResult) -> _Notes:
    protocol = terms.protocol
    if protocol is None or claim.blocks is None:
        return
    if terms.tasks is None:
        yield "tasks_not_fixed", "Tasks not fixed in advance: the protocol gives only their number."
    for column, cells in claim.filled.items():
        yield (
            "filled",
            f"As registered, {count(cells, 'unknown cell')} of {column} took the value {brief(protocol.if_missing[column])}.",
        )
    if claim.dropped:
        yield (
            "dropped",
            f"As registered, an unknown value left out {count(claim.dropped, 'block' if protocol.paired else 'sample')}.",
        )
    if claim.look and claim.look < protocol.look_count:
        beyond = claim.blocks.complete - claim.blocks.used
        if is_decisive(claim):
            later = [
                f"look {look.look} is {look.verdict.replace('_', ' ')}"
                for look in claim.looks
                if (look.look or 0) > claim.look
            ]
            yield (
                "early_look",
                f"Look {claim.look} of {protocol.look_count} decided it"
                + (f"; {listing(later)}." if later else "."),
            )
        else:
            yield (
                "looks_remain",
                f"This is look {claim.look} of {protocol.look_count}, and the next is not complete.",
            )
        if beyond and claim.look == claim.looks[-1].look:
            yield (
                "between_looks",
                f"The table holds {count(beyond, 'complete block')} more. No verdict is given between looks.",
            )
    if (
        not protocol.paired
        and claim.tasks
        and not all(terms.runs[run].measured_at_from == "runner" for run in claim.runs)
    ):
        yield (
            "one_sitting",
            "Each benchmark's samples come from one run. Drift between sittings is not in the interval.",
        )


def _on_runs(ledger: Ledger, claim: ClaimResult) -> _Notes:
    runs = {run_id: ledger.runs[run_id] for run_id in claim.runs}
    others = {other for run_id in runs for other in ledger.precedence.same_source(run_id)}
    if reused := sorted(other for other in others if ledger.runs[other].protocol != claim.protocol):
        where = listing(f"{other} (protocol {ledger.runs[other].protocol})" for other in reused)
        yield "same_source", f"The same results were also imported as {where}."
    standing = [run for run_id, run in runs.items() if not ledger.is_withdrawn(run_id)]
    if left_out := sum(sum(run.left_out.rows.values()) for run in standing):
        yield "left_out", f"The import left out {count(left_out, 'row')} of the source files."
    if claim.definition and claim.definition.of == "cost" and any(run.estimated_cost for run in standing):
        yield "estimated_cost", "Cost is estimated from tokens and a rate card. It is not a bill."
