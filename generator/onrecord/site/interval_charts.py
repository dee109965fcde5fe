"""A claim's interval against its zones, and a study's claims side by side. An unknown gets no mark."""

from math import inf

from onrecord.companion.references import claim_text, verdict_text
from onrecord.figures import threshold
from onrecord.site.drawing import Chart, Scale, tick_text
from onrecord.verdicts.results import ClaimResult

_Span = tuple[float, float | None, float | None]
_ROW = 46


def interval_chart(claim: ClaimResult) -> Chart | None:
    span = _span(claim)
    if span is None:
        return None
    is_target = not claim.against_arms
    zones = _zones(claim)
    figure = claim_text(claim, "arm" if is_target else "improvement")
    chart = Chart(
        104, f"{'The value' if is_target else 'The improvement'} is {figure}. {claim.rule_in_words}"
    )
    scale = _scale([span], claim.thresholds.targets if is_target else [0, *claim.thresholds.amounts])
    for low, high, style, name in zones:
        start, end = scale(low), scale(high)
        chart.band(start, end, 22, 56, style)
        if end - start > 1.9 * len(name):
            chart.text(round((start + end) / 2, 2), 14, name, style="zone-name")
    if not is_target:
        chart.line(scale(0), 22, scale(0), 78, "zero")
    _draw_span(chart, scale, span, 50)
    chart.axis_across(scale, 78, tick_text if is_target else lambda tick: threshold(tick, claim.unit))
    return chart


def forest_plots(claims: list[ClaimResult]) -> list[Chart]:
    """Percentages and points do not share an axis."""
    comparisons = [claim for claim in claims if claim.against_arms]
    groups = ([claim for claim in comparisons if claim.unit == unit] for unit in ("%", "pp"))
    return [_forest(group) for group in groups if any(map(_span, group))]


def _forest(claims: list[ClaimResult]) -> Chart:
    said = (f"{claim.id}: {claim_text(claim, 'improvement')}, {verdict_text(claim)}" for claim in claims)
    bottom = _ROW * len(claims)
    chart = Chart(bottom + 26, f"Each claim's improvement. {'; '.join(said)}.")
    marks = [0, *(mark for claim in claims if _span(claim) for mark in claim.thresholds.amounts)]
    scale = _scale([span for claim in claims if (span := _span(claim))], marks)
    for index, claim in enumerate(claims):
        top = index * _ROW
        chart.text(0, top + 15, claim.id, "start", "row-name", most=20)
        chart.text(100, top + 15, claim_text(claim, "improvement"), "end")
        if span := _span(claim):
            for low, high, style, _ in _zones(claim):
                chart.band(scale(low), scale(high), top + 21, 20, style)
            chart.line(scale(0), top + 21, scale(0), top + 41, "zero")
            _draw_span(chart, scale, span, top + 31)
    chart.axis_across(scale, bottom, lambda tick: threshold(tick, claims[0].unit))
    return chart


def _span(claim: ClaimResult) -> _Span | None:
    if found := claim.improvement:
        return None if found.estimate is None else (found.estimate, found.low, found.high)
    return (
        None
        if claim.arm is None or claim.arm.value is None
        else (claim.arm.value, claim.arm.low, claim.arm.high)
    )


def _scale(spans: list[_Span], marks: list[float]) -> Scale:
    """A limit far beyond the estimates and thresholds runs off the edge, so that the zones stay legible."""
    core = [*marks, *(span[0] for span in spans)]
    reach = 3 * (max(core) - min(core)) or inf
    limits = (limit for span in spans for limit in span[1:] if limit is not None)
    return Scale.around(
        [*core, *(limit for limit in limits if min(core) - reach <= limit <= max(core) + reach)], 0, 100
    )


def _draw_span(chart: Chart, scale: Scale, span: _Span, y: float) -> None:
    estimate, low, high = span
    if low is not None or high is not None:
        for limit, edge, arrow, anchor in ((low, 0, "◂", "start"), (high, 100, "▸", "end")):
            x = edge if limit is None else scale(limit)
            chart.line(scale(estimate), y, x, y, "interval" if limit is not None else "open")
            if scale.holds(limit):
                chart.line(x, y - 6, x, y + 6, "interval")
            else:
                chart.text(edge, y + 5.5, arrow, anchor, "arrow")
    chart.dot(scale(estimate), y)


def _zones(claim: ClaimResult) -> list[tuple[float, float, str, str]]:
    marks = claim.thresholds
    if marks.expect and marks.refuted_outside:
        outer_low, low = (
            -inf if ends[0] is None else ends[0] for ends in (marks.refuted_outside, marks.expect)
        )
        outer_high, high = (
            inf if ends[1] is None else ends[1] for ends in (marks.refuted_outside, marks.expect)
        )
        zones = [
            (-inf, outer_low, "drop", "refuted"),
            (outer_low, low, "grey", "grey"),
            (low, high, "keep", "forecast"),
        ]
        zones += [(high, outer_high, "grey", "grey"), (outer_high, inf, "drop", "refuted")]
    elif marks.at_most is not None:
        zones = [(-inf, marks.at_most, "keep", "meets"), (marks.at_most, inf, "drop", "misses")]
    elif marks.at_least is not None:
        zones = [(-inf, marks.at_least, "drop", "misses"), (marks.at_least, inf, "keep", "meets")]
    else:
        keep = marks.keep_at or 0
        drop = keep if marks.drop_below is None else marks.drop_below
        zones = [(-inf, drop, "drop", "drop"), (drop, keep, "grey", "grey"), (keep, inf, "keep", "keep")]
    return [zone for zone in zones if zone[0] < zone[1]]
