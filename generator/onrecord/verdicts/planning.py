"""What a design can show, worked out before anything is spent on it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from onrecord.figures import count
from onrecord.ledger.fit import claim_flaws
from onrecord.ledger.study import Terms
from onrecord.records.claim import Forecast, Guard, Hypothesis, bounds
from onrecord.records.fields import fraction
from onrecord.records.kinds import AnyClaim
from onrecord.records.study import Metric
from onrecord.stats import power
from onrecord.stats.quantiles import quantile_min_tasks
from onrecord.stats.rates import margin_min_tasks
from onrecord.verdicts.rules import MIN_SAMPLES, MIN_TASKS, floor_of
from onrecord.verdicts.wording import metric_name, rule_in_words

# One benchmark's samples vary far less than an agent's runs do.
TYPICAL_TIMING = replace(power.TYPICAL, run_cv=0.05)
_MORE_REPLICATES = 3
# A claim of any improvement at all has no effect to plan for, so this one stands in.
_MODEST_EFFECT = 0.1

NoiseOf = Callable[[Metric], power.Noise | None]


@dataclass
class Plan:
    rule: str
    findings: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Design:
    """`size` is what more money buys: tasks if paired, samples of each benchmark if repeated."""

    metric: Metric
    noise: power.Noise
    alpha: float
    paired: bool
    size: int
    # Replicates if paired, benchmarks if repeated.
    other: int

    @property
    def unit(self) -> str:
        return "task" if self.paired else "sample"

    @property
    def described(self) -> str:
        return f"{count(self.size, self.unit)} × {count(self.other, 'replicate' if self.paired else 'benchmark')}"

    @property
    def shape(self) -> power.Shape:
        if self.metric.stat == "geomean" or self.metric.quantile:
            return "geomean"
        return "ratio" if self.metric.per == "accepted" else "mean"

    def detectable(self, floor: float) -> float:
        """The true improvement whose interval clears `floor` four times in five."""
        if self.metric.stat == "rate":
            return power.detectable_difference(
                self.noise.discordance, self.size, self.other, self.alpha, floor
            )
        rises = self.metric.better == "higher"
        fall = 1 - 1 / max(1 + floor, 1e-9) if rises else min(floor, 1 - 1e-9)
        if self.paired:
            fall = power.detectable_fall(self.noise, self.shape, self.size, self.other, self.alpha, fall)
        else:
            fall = power.timing_detectable_fall(self.noise.run_cv, self.other, self.size, self.alpha, fall)
        return 1 / max(1 - fall, 1e-3) - 1 if rises else fall

    def half_width(self) -> float:
        if self.metric.stat == "rate":
            return power.rate_half_width(self.noise.discordance, self.size, self.other, self.alpha)
        if self.paired:
            return power.half_width(self.noise, self.shape, self.size, self.other, self.alpha)
        return power.timing_half_width(self.noise.run_cv, self.other, self.size, self.alpha)

    def about(self, share: float) -> str:
        return f"{share * 100:.{0 if abs(share) >= 0.1 else 1}f}{self.metric.amount_unit}"

    def would_need(self, enough: Callable[["_Design"], bool]) -> str:
        def least(design: _Design) -> int | None:
            return power.smallest(
                lambda size: enough(replace(design, size=size)), MIN_TASKS if self.paired else MIN_SAMPLES
            )

        if (size := least(self)) is None:
            return f"more than a million {self.unit}s"
        text = f"about {count(size, self.unit)}"
        if (
            self.paired
            and self.other < _MORE_REPLICATES
            and (fewer := least(replace(self, other=_MORE_REPLICATES)) or size) < size
        ):
            text += f", or {fewer:,} with {_MORE_REPLICATES} replicates"
        return text


def plan_claim(terms: Terms, claim_id: str, pilot: NoiseOf = lambda metric: None) -> Plan:
    claim, protocol, metrics = terms.claims[claim_id], terms.protocol, terms.study.metrics
    plan = Plan(rule_in_words(claim, metrics))
    if protocol is None or terms.task_count is None or claim_flaws(terms, claim):
        plan.warnings.append(f"Its design is unknown until the protocol `{claim.protocol}` is sealed.")
        return plan
    tasks = sum(map(claim.where.admits, terms.tasks or [])) if claim.where else terms.task_count
    # A main effect averages two comparisons, which is worth twice the replicates.
    replicates = protocol.replicate_count * len(claim.tested_arms)

    def design(metric: Metric) -> _Design:
        noise = pilot(metric) or (power.TYPICAL if protocol.paired else TYPICAL_TIMING)
        sizes = (tasks, replicates) if protocol.paired else (replicates, tasks)
        return _Design(metric, noise, protocol.adjusted_alpha, protocol.paired, *sizes)

    own = design(metrics[claim.metric])
    lines = [
        *_on_claim(claim, own),
        *(line for guard in claim.guards for line in _on_guard(guard, design(metrics[guard.metric]))),
    ]
    for is_warning, text in lines:
        (plan.warnings if is_warning else plan.findings).append(text)
    return plan


# Each sentence comes with whether it is a warning.
_Lines = Iterator[tuple[bool, str]]


def _on_claim(claim: AnyClaim, design: _Design) -> _Lines:
    least = MIN_TASKS if design.paired else MIN_SAMPLES
    if claim.rule == "estimate":
        yield (
            False,
            "The estimate alone decides, so noise can decide. That suits a measure that does not vary between runs.",
        )
        return
    if design.size < least:
        yield (
            True,
            f"With {count(design.size, design.unit)} it will be inconclusive whatever the result: a verdict needs {least}.",
        )
    if too_few := _cannot_bound(design):
        yield True, too_few
    if design.size < 2 or too_few:
        return
    if design.metric.quantile:
        yield (
            False,
            "There is no formula for a percentile's power. What follows is for a geometric mean, which needs fewer.",
        )
    if isinstance(claim, Forecast):
        yield from _on_forecast(claim, design)
    elif claim.against:
        yield from _on_thresholds(claim, design)
    else:
        yield (
            False,
            "A target is decided once the arm's own interval lies on one side of it. The nearer the truth, the more that takes.",
        )
    if (
        claim.max_half_width
        and claim.against
        and design.half_width() > (widest := fraction(claim.max_half_width))
    ):
        needed = design.would_need(lambda larger: larger.half_width() <= widest)
        yield (
            True,
            f"The interval will reach about {design.about(design.half_width())} each way. To keep within {claim.max_half_width} takes {needed}.",
        )


def _cannot_bound(design: _Design) -> str | None:
    quantile = design.metric.quantile
    if not quantile or design.size >= (needed := quantile_min_tasks(quantile, design.alpha)):
        return None
    instead = (
        f"`{{stat: rate, of: {design.metric.of}, above: <limit>}}`, the share of runs over a limit"
        if design.paired
        else "a mean"
    )
    return f"{count(design.size, design.unit)} cannot bound a {design.metric.stat}: that takes {needed}. Use that many, or register {instead}."


def _on_thresholds(claim: Hypothesis, design: _Design) -> _Lines:
    keep, floor = fraction(claim.keep_at or "0%"), floor_of(claim)
    aim = keep if keep > floor else 0 if keep < 0 else keep + _MODEST_EFFECT
    detectable, needed = (
        design.detectable(floor),
        design.would_need(lambda larger: larger.detectable(floor) <= aim),
    )
    text = f"With {design.described}, the least improvement that can be told from none is about {design.about(design.detectable(0))}"
    text += f", and from {design.about(floor)} about {design.about(detectable)}" if floor else ""
    text += f" (80% power). To decide a true {design.about(aim)} takes {needed}."
    if detectable <= aim:
        yield False, text
    else:
        steadier = " A geometric mean, which describes the typical task and not the bill, needs fewer."
        yield (
            True,
            f"This design is unlikely to decide the claim. {text}{steadier if design.paired and design.shape != 'geomean' and design.metric.stat != 'rate' else ''}",
        )


def _on_forecast(claim: Forecast, design: _Design) -> _Lines:
    low, high = bounds(claim.expect)
    text = f"With {design.described}, the interval will reach about {design.about(design.half_width())} each way."
    if design.half_width() < (room := (high - low) / 2):
        yield False, text
    else:
        needed = design.would_need(lambda larger: larger.half_width() < room)
        yield (
            True,
            f"{text} It cannot lie inside the forecast, which can then be refuted but not supported. That takes at least {needed}.",
        )


def _on_guard(guard: Guard, design: _Design) -> _Lines:
    if guard.margin is None or design.size < 2:
        return
    name, margin = metric_name(guard.metric, design.metric), fraction(guard.margin)
    if guard.mode == "observed":
        loss = design.about(design.half_width())
        yield (
            False,
            f"The guard on {name} is a check and no proof: between equal arms, a loss of about {loss} is not ruled out.",
        )
    elif too_few := _cannot_bound(design):
        yield True, too_few
    elif design.detectable(-margin) > 0:
        least = margin_min_tasks(margin, design.alpha) if design.metric.stat == "rate" else None
        at_best = (
            f"{least} tasks even if the arms never disagree, and " if least and design.size < least else ""
        )
        needed = design.would_need(lambda larger: larger.detectable(-margin) <= 0)
        text = f"{count(design.size, design.unit)} {'cannot' if at_best else 'are unlikely to'} prove a margin of {guard.margin} on {name}"
        yield (
            True,
            f"{text}: that takes {at_best}{needed} for 80% power. Use that many, or `mode: observed`, which checks the estimate.",
        )
