"""What judging yields about a study as a whole. Published inside verdicts.json, beside the claims."""

from typing import Any, Literal

from pydantic import Field

from onrecord.verdicts.results import (
    Amendment,
    ClaimResult,
    Decision,
    Group,
    Improvement,
    Level,
    MetricDefinition,
    Published,
)


class KillState(Published):
    id: str
    state: Literal["triggered", "clear", "undetermined"]
    text: str
    reason: str


class Milestone(Published):
    """A checkpoint, which has a date, or a checklist item."""

    id: str
    title: str
    date: str | None
    decision: Decision | None


class ArmSummary(Published):
    id: str
    title: str | None
    factors: dict[str, str]


class ArmLevel(Published):
    metric: str
    arm: str
    level: Level
    tasks: int
    look: int
    breakdown: list[Group]


class Effect(Published):
    name: str
    improvement: Improvement


class Factorial(Published):
    metric: str
    factors: dict[str, list[str]]
    cells: list[ArmLevel] = Field(description="In the order a0b0, a1b0, a0b1, a1b1.")
    effects: list[Effect] = Field(description="Both main effects, then the interaction.")


class Rank(Published):
    score: str
    band: str | None
    arm: str
    rank: int | None
    value: float | None
    rows: int
    unknown_rows: int


class ProtocolSummary(Published):
    id: str
    title: str | None
    body: str | None
    method: list[str] = Field(description="The design, in sentences.")
    design: str
    arms: list[ArmSummary]
    task_count: int | None
    tasks: list[dict[str, Any]] | None
    confounders: list[str]
    levels: list[ArmLevel]
    factorials: list[Factorial]
    ranks: list[Rank]


class RunSummary(Published):
    id: str
    protocol: str
    arms: list[str]
    rows: int
    measured_at: str
    measured_at_from: str
    sources: list[dict[str, str]]
    confounders: dict[str, str | None]
    left_out_columns: list[str]
    left_out_rows: dict[str, int]
    estimated_cost: bool
    table: str | None
    table_digest: str
    withdrawn: Literal["no", "some_rows", "all", "redacted"]
    same_source_as: list[str]


class RevisionSummary(Published):
    id: str
    date: str
    action: str
    of: str | None
    title: str | None
    reason: str | None
    body: str | None
    effect: str
    changes: list[Amendment]


class Judgement(Published):
    title: str
    date: str
    body: str | None
    summary: str
    checked_on: str | None
    metrics: list[MetricDefinition]
    claims: list[ClaimResult]
    kill_criteria: list[KillState]
    checkpoints: list[Milestone]
    checklist: list[Milestone]
    threats: list[str]
    protocols: list[ProtocolSummary]
    runs: list[RunSummary]
    revisions: list[RevisionSummary]
