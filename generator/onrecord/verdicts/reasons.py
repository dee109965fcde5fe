"""The sentence in which a verdict, or a guard, explains itself."""

from onrecord.figures import amount, amount_with_interval, count, quantity_with_interval, side, threshold
from onrecord.records.claim import Forecast
from onrecord.records.kinds import AnyClaim
from onrecord.records.study import Metric
from onrecord.verdicts.results import Comparison, GuardResult, Thresholds
from onrecord.verdicts.rules import MIN_SAMPLES, MIN_TASKS, Ruling, floor_of
from onrecord.verdicts.wording import capitalised, metric_name, span, subject, target

_NO_INTERVAL = {
    "zero_denominator": "an arm's denominator is zero on every task",
    "zero_numerator": "an arm is zero on every task",
    "zero_value": "a value is zero",
    "too_sparse": "too few tasks have a value above zero",
    "no_variation": "the data do not vary",
    "unbounded": "the data cannot bound it",
}
_GUARD_STATES = {
    "shown": "which holds",
    "breached": "which breaches the guard",
    "observed_within": "within the margin as observed",
    "observed_beyond": "beyond the margin as observed",
    None: "so the guard cannot be checked",
}


def reason(
    claim: AnyClaim,
    metrics: dict[str, Metric],
    marks: Thresholds,
    figures: Comparison,
    rulings: tuple[Ruling, Ruling],
    *,
    paired: bool,
    tasks: int,
    weightiest: str | None,
) -> str:
    """`rulings` are the claim's before its guards, and after them."""
    metric, (own, final) = metrics[claim.metric], rulings
    figure = _figure(figures, metric, marks.amounts, marks.targets)
    over = count(tasks, "task" if paired else "benchmark")
    text = (
        f"{capitalised(subject(claim, metric))} is {figure} over {over}, {_why(claim, metric, own, paired)}"
    )
    if final.guard:
        joint = ", and" if own.verdict == "refuted" else ", but"
        text += f"{joint} {_guard_finding(final.guard, metrics[final.guard.metric])}"
        text += (
            ", which its interval does not prove"
            if final.cause and final.guard.state == "observed_within"
            else ""
        )
    if tasks > 1 and figure != "unknown":
        text += f"; {weightiest} weighs most" if weightiest else "; no one task weighs most"
    return text + "."


def guard_reason(guard: GuardResult, metric: Metric) -> str:
    text = capitalised(_guard_finding(guard, metric))
    low = guard.improvement.low if guard.improvement else None
    if guard.state == "observed_within" and low is not None and side(low, 0) < 0:
        text += f"; a loss of up to {amount(-low, guard.unit, [guard.margin or 0])} is not ruled out"
    return text + "."


def _figure(figures: Comparison, metric: Metric, amounts: list[float], targets: list[float]) -> str:
    if found := figures.improvement:
        return amount_with_interval(found.estimate, found.low, found.high, metric.amount_unit, amounts)
    assert figures.arm is not None
    return quantity_with_interval(figures.arm.value, figures.arm.low, figures.arm.high, metric.unit, targets)


def _guard_finding(guard: GuardResult, metric: Metric) -> str:
    name = metric_name(guard.metric, metric)
    if guard.margin is None:
        bound = guard.at_least if guard.at_most is None else guard.at_most
        figure = _figure(Comparison(arm=guard.arm), metric, [], [bound or 0])
        return f"{name} is {figure} where {guard.rule.removeprefix(f'{name} is ')} is required, {_GUARD_STATES[guard.state]}"
    verb = "changes" if metric.better == "higher" else "improves"
    figure, margin = _figure(guard, metric, [-guard.margin], []), threshold(guard.margin, guard.unit)
    return f"{name} {verb} by {figure} where a loss of {margin} is allowed, {_GUARD_STATES[guard.state]}"


def _why(claim: AnyClaim, metric: Metric, ruling: Ruling, paired: bool) -> str:
    if ruling.cause == "too_few":
        return "but a verdict needs " + (
            f"{MIN_TASKS} tasks" if paired else f"{MIN_SAMPLES} samples of each benchmark in each arm"
        )
    if ruling.cause in _NO_INTERVAL:
        return f"and cannot be judged because {_NO_INTERVAL[ruling.cause]}"
    if ruling.cause == "too_wide":
        return f"but the interval reaches further each way than the {claim.max_half_width} registered"
    if isinstance(claim, Forecast):
        return {
            "supported": f"which lies {span(claim.expect)}, as forecast",
            "refuted": f"which is not {span(claim.refuted_outside or claim.expect)}",
        }.get(
            ruling.verdict, f"which neither shows nor refutes the forecast that it lies {span(claim.expect)}"
        )
    if not claim.against:
        verb = {"supported": "meets", "refuted": "misses"}.get(ruling.verdict, "may meet or miss")
        return f"which {verb} the target of {target(claim, metric)}"
    floor = threshold(floor_of(claim), metric.amount_unit)
    if ruling.verdict == "supported":
        proof = f" and shows more than {floor}" if claim.rule == "interval" else " by the estimate alone"
        return f"which reaches the {claim.keep_at} to keep it{proof}"
    if ruling.verdict == "inconclusive":
        return f"which neither rules out the {claim.keep_at} to keep it nor reaches that with an interval above {floor}"
    below = "but not below" if ruling.verdict == "grey_zone" else "and below"
    return f"which is short of the {claim.keep_at} to keep it" + (
        f" {below} the {floor} to drop it" if claim.drop_below else ""
    )
