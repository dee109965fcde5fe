"""What a pilot's output says about the study to come: its arms, tasks, metrics and noise."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from onrecord.errors import OnrecordError
from onrecord.importers.pipeline import make_table
from onrecord.importers.request import Needs, Options
from onrecord.records.study import Metric
from onrecord.stats.interval import Array
from onrecord.stats.power import TYPICAL, Noise, noise_from_pilot
from onrecord.tables.frame import Frame, Labels, as_numbers, is_any_of, is_unknown
from onrecord.tables.load import Table, load_frame
from onrecord.verdicts.rules import MIN_SAMPLES, MIN_TASKS

_UNITS = {
    "seconds": "s",
    "cpu_seconds": "s",
    "peak_bytes": "bytes",
    "input_tokens": "tokens",
    "output_tokens": "tokens",
}
_MORE_IS_BETTER = re.compile(
    r"(?<![a-z])(acc|accuracy|correct|f1|match|pass(ed)?|precision|recall|resolved|reward|score|success"
    r"|cached|throughput|per_sec(ond)?)(?![a-z])"
)
_MOST_LISTED_TASKS = 10_000
_MOST_SAMPLES = 200


@dataclass(frozen=True)
class Pilot:
    frame: Frame

    @property
    def tasks(self) -> list[str] | int:
        names = self.frame.task.names
        return names if len(names) <= _MOST_LISTED_TASKS else len(names)

    @property
    def samples(self) -> list[int]:
        """How many rows each task has in each arm that did it."""
        counts = np.bincount(self.frame.task.codes * len(self.frame.arm.names) + self.frame.arm.codes)
        return [int(number) for number in counts[counts > 0]]

    @property
    def is_repeated(self) -> bool:
        """Timings of a few fixed benchmarks, or of uneven number, rather than a sample of tasks."""
        if "seconds" not in self.frame.columns or {"cost", "input_tokens"} & set(self._measured()):
            return False
        fewest, most = min(self.samples), max(self.samples)
        return fewest >= MIN_SAMPLES or (
            most > 1 and (fewest < most or len(self.frame.task.names) < MIN_TASKS)
        )

    @property
    def replicates(self) -> int:
        return MIN_SAMPLES if self.is_repeated else max(self.samples)

    def metrics(self) -> dict[str, dict[str, Any]]:
        """The one that most likely matters comes first."""
        measured, metrics = self._measured(), {}
        if {"cost", "accepted"} <= set(measured):
            metrics["cost_per_success"] = {
                "stat": "ratio",
                "of": "cost",
                "per": "accepted",
                "better": "lower",
            }
        for name in sorted(
            measured,
            key=lambda name: (name != "cost", name != "seconds", name == "accepted", name not in _UNITS),
        ):
            if name == "accepted":
                metrics |= (
                    {}
                    if self.is_repeated
                    else {"acceptance": {"stat": "rate", "of": name, "better": "higher"}}
                )
                continue
            is_yes_no = set(np.unique(measured[name]).tolist()) <= {0, 1} and name not in (
                *_UNITS,
                "cost",
                "calls",
            )
            stat = (
                "geomean"
                if self.is_repeated and measured[name].all()
                else "rate"
                if is_yes_no and not self.is_repeated
                else "mean"
            )
            better = "higher" if _MORE_IS_BETTER.search(name) else "lower"
            metrics[name.strip("_")[:80] or "measure"] = {"stat": stat, "of": name, "better": better} | (
                {"unit": _UNITS[name]} if name in _UNITS else {}
            )
        return metrics

    def noise(self, metric: Metric) -> Noise | None:
        """None if the pilot did not measure the metric."""
        if any(
            name not in self.frame.columns or is_unknown(self.frame.columns[name]).all()
            for name in metric.columns
        ):
            return None
        column = self.frame.columns[metric.of]
        values = as_numbers(column)
        if metric.stat == "rate":
            hits = is_any_of(column, [metric.is_]) if metric.is_ is not None else values > (metric.above or 0)
            rates = self._by_arm(np.where(is_unknown(column), np.nan, hits))
            return replace(TYPICAL, discordance=noise_from_pilot(rates, rates).discordance)
        accepted = (
            self._by_arm(as_numbers(self.frame.columns["accepted"])) if metric.per == "accepted" else None
        )
        return noise_from_pilot(self._by_arm(np.where(values >= 0, values, np.nan)), accepted)

    def _by_arm(self, values: Array) -> list[Array]:
        frame, arms = self.frame, []
        width = min(int(frame.replicate.max()), _MOST_SAMPLES)
        for code in range(len(frame.arm.names)):
            rows = (frame.arm.codes == code) & (frame.replicate <= width)
            arms.append(np.full((len(frame.task.names), width), np.nan))
            arms[-1][frame.task.codes[rows], frame.replicate[rows] - 1] = values[rows]
        return arms

    def _measured(self) -> dict[str, Array]:
        numeric = {
            name: column for name, column in self.frame.columns.items() if not isinstance(column, Labels)
        }
        known = {name: column[~np.isnan(column)] for name, column in numeric.items()}
        return {name: values for name, values in known.items() if len(values) and values.min() >= 0}


def read_pilot(files: Sequence[Path], options: Options) -> Pilot:
    with tempfile.TemporaryDirectory(prefix="onrecord-") as scratch:

        def table(index: int, group: Sequence[Path], given: Options) -> Table:
            path = Path(scratch, f"{index}.csv")
            return path, make_table(group, given, Needs(), path).columns

        try:
            tables = {"pilot": table(0, files, options)}
        except OnrecordError as error:
            if options.arm or not any("--arm" in problem.remedy for problem in error.problems):
                raise
            # Files that name no arm are one arm each, named after the file or, where those clash, its folder.
            namings = (
                [file.name.partition(".")[0] for file in files],
                [file.stem for file in files],
                [file.resolve().parent.name for file in files],
            )
            if not (names := next((names for names in namings if len(set(names) - {""}) == len(files)), [])):
                raise
            tables = {
                name: table(index, [files[index]], replace(options, arm=name))
                for index, name in enumerate(names)
            }
        return Pilot(load_frame(tables, {name for _, columns in tables.values() for name in columns}))
