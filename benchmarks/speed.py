"""Measures the benchmarks of records/speed, and prints each ratio.

Usage: speed.py [--out FILE] [--samples N] [--scratch DIR] [BENCHMARK...]
"""

import argparse
import compileall
import csv
import os
import shutil
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable
from math import inf
from pathlib import Path

import numpy as np
import scipy.stats
import synthetic

import onrecord
from onrecord.runner.processes import execute
from onrecord.stats.ratios import weighted_change

# Takes one sample: seconds, and peak megabytes if it is a process.
Side = Callable[[], tuple[float, float | None]]
ONRECORD = (sys.executable, "-m", "onrecord")
GROUP = "SELECT task, arm, sum(cost), sum(accepted) FROM read_csv('{}') GROUP BY task, arm"
COPY = "COPY (FROM read_csv('{}') ORDER BY task, arm, replicate) TO 'sorted.csv'"
MILLION, TEN_MILLION, MANY_TASKS = (5000, 100), (5000, 1000), (500_000, 1)


class Benchmarks:
    """Each public method gives the two sides of the protocol's task of that name."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch

    def status_small(self) -> tuple[Side, Side]:
        return self._status(500, 1), self._python("import scipy.stats")

    def status_million(self) -> tuple[Side, Side]:
        return self._status(*MILLION), self._grouping(*MILLION)

    def status_many_tasks(self) -> tuple[Side, Side]:
        return self._status(*MANY_TASKS), self._grouping(*MANY_TASKS)

    def import_million(self) -> tuple[Side, Side]:
        copy = COPY.format(self._results(*MILLION))
        return self._import(*MILLION), self._python(f"import duckdb; duckdb.execute({copy!r})")

    def build(self) -> tuple[Side, Side]:
        exported = self._made("exported", lambda path: synthetic.onrecord(self._studies(100), "export", path))
        return self._build(100), self._process(exported, sys.executable, "-m", "mkdocs", "build", "--quiet")

    def tenfold_import(self) -> tuple[Side, Side]:
        return self._import(*TEN_MILLION), self._import(*MILLION)

    def tenfold_rows(self) -> tuple[Side, Side]:
        return self._status(*TEN_MILLION), self._status(*MILLION)

    def tenfold_claims(self) -> tuple[Side, Side]:
        return self._build(100), self._build(10)

    def tenfold_commits(self) -> tuple[Side, Side]:
        return self._check(2000), self._check(200)

    def interval(self) -> tuple[Side, Side]:
        chance = np.random.default_rng(1)
        costs, accepted = chance.lognormal(size=(2, 500)), (chance.random((2, 500)) < 0.8).astype(float)

        def change(old, new, old_accepted, new_accepted, axis):
            return new.sum(axis) / new_accepted.sum(axis) / (old.sum(axis) / old_accepted.sum(axis)) - 1

        return (
            _in_process(lambda: weighted_change(list(costs), list(accepted), [-1, 1], 0.05), 500),
            _in_process(lambda: scipy.stats.bootstrap((*costs, *accepted), change, paired=True), 3),
        )

    def _status(self, tasks: int, replicates: int) -> Side:
        return self._process(self._measured(tasks, replicates), *ONRECORD, "status")

    def _grouping(self, tasks: int, replicates: int) -> Side:
        query = GROUP.format(self._measured(tasks, replicates) / "records/s/tables/run.csv")
        return self._python(f"import duckdb; duckdb.execute({query!r}).fetchnumpy()")

    def _import(self, tasks: int, replicates: int) -> Side:
        file, project = self._results(tasks, replicates), self._scratch / "importing"

        def sample() -> tuple[float, float | None]:
            shutil.rmtree(project, ignore_errors=True)
            synthetic.registered(project, tasks, replicates)
            return self._process(project, *ONRECORD, "import", "s", str(file))()

        return sample

    def _build(self, studies: int) -> Side:
        return self._process(self._studies(studies), *ONRECORD, "build")

    def _check(self, commits: int) -> Side:
        project = self._made(f"commits-{commits}", lambda path: synthetic.many_commits(path, commits))
        return self._process(project, *ONRECORD, "check")

    def _studies(self, studies: int) -> Path:
        return self._made(f"studies-{studies}", lambda path: synthetic.many_studies(path, studies))

    def _results(self, tasks: int, replicates: int) -> Path:
        return self._made(
            f"{tasks}x{replicates}.csv", lambda path: synthetic.results(path, tasks, replicates)
        )

    def _measured(self, tasks: int, replicates: int) -> Path:
        def make(path: Path) -> None:
            synthetic.registered(path, tasks, replicates)
            synthetic.onrecord(path, "import", "s", self._results(tasks, replicates), "--id", "run")

        return self._made(f"measured-{tasks}x{replicates}", make)

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (path := self._scratch / name).exists():
            make(path)
        return path

    def _python(self, code: str) -> Side:
        return self._process(self._scratch, sys.executable, "-c", code)

    def _process(self, folder: Path, *command: str) -> Side:
        def sample() -> tuple[float, float | None]:
            (log := self._scratch / "output.log").unlink(missing_ok=True)
            usage = execute(list(command), folder, os.environ, inf, log)
            if not usage.succeeded:
                sys.exit(f"{' '.join(command)} failed:\n{log.read_text()}")
            return usage.seconds, round(usage.peak_bytes / 1e6, 1)

        return sample


def _in_process(work: Callable[[], object], times: int) -> Side:
    return lambda: (float(f"{timeit.timeit(work, number=times) / times:.6g}"), None)


def measure(name: str, sides: tuple[Side, Side], samples: int) -> list[dict]:
    arms, rows = list(zip(("onrecord", "reference"), sides, strict=True)), []
    # Round 0 warms the caches and is not kept. The sides take turns to go first.
    for replicate in range(samples + 1):
        for arm, side in arms[:: 1 if replicate % 2 else -1]:
            seconds, megabytes = side()
            rows.append(
                {
                    "task": name,
                    "arm": arm,
                    "replicate": replicate,
                    "seconds": seconds,
                    "peak_megabytes": megabytes,
                }
            )
    return rows[2:]


def summary(rows: list[dict], column: str, unit: str) -> str:
    ours, theirs = (
        statistics.geometric_mean(row[column] for row in rows if row["arm"] == arm)
        for arm in ("onrecord", "reference")
    )
    return f"{ours / theirs:7.3g}× ({ours:.4g} {unit} against {theirs:.4g})"


def main() -> None:
    names = [name.replace("_", "-") for name in vars(Benchmarks) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", nargs="*", help=f"Some of: {', '.join(names)}. Default: all.")
    parser.add_argument(
        "--out", type=Path, help="Write the samples here, as CSV for `onrecord import speed`."
    )
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument(
        "--scratch", type=Path, help="Keep the synthetic projects here, to profile or use again."
    )
    options, rows = parser.parse_args(), []
    # As pip does for an installed package, and so for every reference.
    compileall.compile_dir(Path(onrecord.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory(prefix="onrecord-") as temporary:
        (scratch := (options.scratch or Path(temporary)).absolute()).mkdir(exist_ok=True)
        for name in options.benchmarks or names:
            found = measure(name, getattr(Benchmarks(scratch), name.replace("-", "_"))(), options.samples)
            memory = (
                f"  memory {summary(found, 'peak_megabytes', 'MB')}" if found[0]["peak_megabytes"] else ""
            )
            print(f"{name:18} time {summary(found, 'seconds', 's'):42}{memory}", flush=True)
            rows += found
    if options.out:
        with options.out.open("w", newline="") as stream:
            writer = csv.DictWriter(stream, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    main()
