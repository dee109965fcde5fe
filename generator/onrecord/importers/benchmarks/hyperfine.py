"""hyperfine, 1.x and 2.x: `hyperfine --export-json FILE -n old 'COMMAND' -n new 'COMMAND'`.

Reads each run's `seconds`, `accepted` (exit code 0) and `peak_bytes`; from 2.0 also `cpu_seconds`, hardware
counters and the date.

Commands are the arms of one task: --task, or the protocol's only task, or else the file's name. Where the
same `-n` names recur over a parameter scan, each set of parameters is a task, such as `size=10`. With --arm,
commands are tasks. `--map arm=PARAMETER` and `--map task=PARAMETER` take either from a parameter.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from onrecord.importers.benchmarks.series import (
    FAILED,
    Sample,
    Series,
    distinct,
    is_mapped,
    sampled,
    spelled,
    with_parameters,
)
from onrecord.importers.benchmarks.values import counter_column, moment
from onrecord.importers.cells import shown
from onrecord.importers.formats import Format, InputFile, Reading, Row
from onrecord.importers.measures import number, seconds

Parameters = list[tuple[str, str]]

_TO_KEEP_SAMPLES = "Export it again with --export-json, and leave its list of runs whole"
_TIMES = {
    "time_wall_clock": "seconds",
    "time_cpu": "cpu_seconds",
    "time_user": "user_seconds",
    "time_system": "system_seconds",
}


def _recognises(file: InputFile) -> bool:
    first = file.document["results"][0]
    return "command" in first and any(key in first for key in ("times", "stddev", "measurements", "summary"))


def _read(files: Sequence[InputFile], reading: Reading) -> Iterator[Row]:
    for file in files:
        results = file.json()["results"]
        started = moment(file.json().get("metadata", {}).get("start_time"))
        runs = [
            _measurements(result) if "measurements" in result else _runs(result, peaks)
            for result, peaks in zip(results, _own_peaks(results, reading), strict=True)
        ]
        series = [Series(_name(result), samples) for result, samples in zip(results, runs, strict=True)]
        sampled(file, reading, series, _TO_KEEP_SAMPLES)
        if any(sample["seconds"] == 0 for samples in runs for sample in samples):
            reading.note("Some times are 0 once hyperfine has taken off the shell's start. Run it with -N.")
        for result, keys, samples in zip(results, _keys(files, file, reading), runs, strict=True):
            asked = {
                key: distinct([value])[0] for key, value in _parameters(result) if is_mapped(key, reading)
            }
            for sample in samples:
                yield Row(file, {**sample, **({"date": started} if started else {}), **keys, **asked})


def _name(result: Any) -> str:
    name: str = result.get("name") or result["command"]
    return name


def _parameters(result: Any) -> Parameters:
    """The first versions had one parameter, with no name. From 2.0 each is an object."""
    given = result.get("parameters") or {"parameter": result.get("parameter")}
    values = {key: value["value"] if isinstance(value, dict) else value for key, value in given.items()}
    return sorted((key, str(value)) for key, value in values.items() if value is not None)


def _keys(files: Sequence[InputFile], file: InputFile, reading: Reading) -> list[dict[str, str]]:
    """The task of each command, and its arm unless --arm gives that."""
    commands = [(_name(result), _parameters(result)) for result in file.json()["results"]]
    uses = Counter(name for name, _ in commands)
    if reading.options.arm is not None:
        tasks = (
            with_parameters(name, [(k, v) for k, v in parameters if uses[name] > 1 or v not in name])
            for name, parameters in commands
        )
        return [{"task": task} for task in distinct(tasks)]
    scanned = {spelled(parameters) for _, parameters in commands}
    is_grid = len({(name, spelled(p)) for name, p in commands}) == len(commands) == len(uses) * len(scanned)
    if is_grid and len(uses) > 1 and len(scanned) > 1 and reading.options.task is None:
        task_ids = dict(zip(sorted(scanned), distinct(sorted(scanned)), strict=True))
        arm_ids = dict(zip(uses, distinct(uses), strict=True))
        return [{"task": task_ids[spelled(p)], "arm": arm_ids[name]} for name, p in commands]
    arms = distinct(with_parameters(name, p if uses[name] > 1 else []) for name, p in commands)
    task = _only_task(files, file, reading)
    return [{"task": task, "arm": arm} for arm in arms]


def _only_task(files: Sequence[InputFile], file: InputFile, reading: Reading) -> str:
    """A protocol drafted from `pilot.json` has to fit the later file, whatever that is called."""
    options, registered = reading.options, reading.registered_tasks or frozenset()
    is_told = options.task is not None or options.only_registered or "task" in options.map
    if len(registered) == len(files) == 1 and not is_told:
        (task,) = registered
        if task != file.path.stem:
            reading.note(f"{file.path} is read as the protocol's only task, {shown(task)}.")
        return task
    return file.path.stem


def _own_peaks(results: Any, reading: Reading) -> list[list[float | None]]:
    """1.x gives the most that any run so far has used, so a command can inherit an earlier one's peak."""
    peaks = [[number(peak) or None for peak in result.get("memory_usage_byte") or ()] for result in results]
    in_order = [peak for command in peaks for peak in command if peak]
    if not in_order or in_order != sorted(in_order):
        return peaks
    reading.note(
        "hyperfine 1.x gives the highest peak of memory so far, so `peak_bytes` is unknown "
        "where it does not pass that of the commands before."
    )
    own, before = [], 0.0
    for command in peaks:
        own.append([peak if peak and peak > before else None for peak in command])
        before = max([before, *filter(None, command)])
    return own


def _runs(result: Any, peaks: list[float | None]) -> list[Sample]:
    times = result.get("times") or []
    runs: list[dict[str, object]] = [{"seconds": number(time)} for time in times]
    if times and peaks:
        runs = [run | {"peak_bytes": peak} for run, peak in zip(runs, peaks, strict=True)]
    if times and "exit_codes" in result:
        return [_judged(run, code) for run, code in zip(runs, result["exit_codes"], strict=True)]
    return list(runs)


def _measurements(result: Any) -> list[Sample]:
    samples = []
    for run in result["measurements"]:
        cells: dict[str, object] = {"seconds": None}
        for name, measure in run.items():
            if not isinstance(measure, dict):
                continue
            if name in _TIMES:
                cells[_TIMES[name]] = seconds(measure["value"], measure["unit"])
            elif name == "memory_peak_resident":
                cells["peak_bytes"] = number(measure["value"]) or None
            else:
                cells[counter_column(name)] = number(measure["value"])
        samples.append(_judged(cells, run["exit_code"]) if "exit_code" in run else cells)
    return samples


def _judged(run: Sample, exit_code: object) -> Sample:
    """A run that a signal ended has no exit code."""
    return {**run, "accepted": True} if number(exit_code) == 0 else FAILED


FORMAT = Format("hyperfine", _recognises, _read)
