"""Finds the results in what `go test` prints, among its logs and whatever the benchmarks print themselves."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from onrecord.importers.benchmarks.series import FAILED, Sample
from onrecord.importers.benchmarks.values import counter_column, moment
from onrecord.importers.cells import shown
from onrecord.importers.formats import InputFile, Reading
from onrecord.importers.measures import scaled

_NAME = r"Benchmark(?![a-z])\S*+"
_VALUE = r"[-+]?(?:\d++\.?\d*+(?:[eE][-+]?\d+)?|Inf|NaN)"
# Always a space before a unit, where a table of tab-separated values would have a tab.
_MEASURES = rf"((?:[ \t]++{_VALUE} ++(?![\d.]++(?!\S))\S++)+)[ \t\r]*$"
_RESULT = re.compile(rf"({_NAME})[ \t]++\d++{_MEASURES}")
# What a benchmark prints comes between its name and its figures.
_BEGUN = re.compile(rf"\s*({_NAME})(?: *\t| +\d)")
_LATE_FIGURES = re.compile(rf"\d(?=\t){_MEASURES}")
_ENDED = re.compile(rf"--- (FAIL|SKIP): ({_NAME})")
_CRASH = re.compile(r"exit status \d|signal: |FAIL\b")
_PACKAGE_DONE = re.compile(r"(?:ok|FAIL) *\t(\S+)")
_LABEL = re.compile(r"\s?([a-z][^\sA-Z:]*):(?:[ \t]+(.*)|$)")
_SIGNS = re.compile(rf"^(?:[ \t]*{_RESULT.pattern}|goarch: \w+\r?$|{_ENDED.pattern})", re.MULTILINE)
_EVENT = re.compile(r'\s*\{("(Time|ImportPath)":"[^"]*",)?"Action":"(start|run|output|build-output)"')
_UNITS = {
    "ns/op": ("seconds", "1e-9"),
    "sec/op": ("seconds", "1"),
    "B/op": ("bytes_per_op", "1"),
    "MB/s": ("bytes_per_second", "1e6"),
    "B/s": ("bytes_per_second", "1"),
}


@dataclass
class Result:
    package: str
    name: str
    labels: dict[str, str]
    sample: Sample


def recognises(file: InputFile) -> bool:
    return bool(_EVENT.match(file.head) or _SIGNS.search(file.head))


def results(file: InputFile, reading: Reading) -> list[Result]:
    output = _Output(file, reading)
    for line, text, time in _events(file) if _EVENT.match(file.head) else _lines(file):
        output.read(line, text, time)
    output.expect_no_figures()
    return output.results


def _lines(file: InputFile) -> Iterator[tuple[int, str, date | None]]:
    return ((line, text, None) for line, text in file.lines())


def _events(file: InputFile) -> Iterator[tuple[int, str, date | None]]:
    """The lines within `go test -json`, which may split one over several events and mix packages."""
    packages: dict[str, list[tuple[int, str, date | None]]] = defaultdict(list)
    unfinished: dict[str, tuple[int, str, date | None]] = {}
    for line, event in file.json_lines():
        if event["Action"] == "output":
            package, time = event.get("Package", ""), moment(event.get("Time"))
            begun = unfinished[package][1] if package in unfinished else ""
            *whole, rest = (begun + event["Output"]).split("\n")
            packages[package] += [(line, text, time) for text in whole]
            unfinished[package] = (line, rest, time)
    for package, lines in packages.items():
        yield from [*lines, unfinished[package]]


@dataclass
class _Output:
    file: InputFile
    reading: Reading
    results: list[Result] = field(default_factory=list)
    package: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    begun: tuple[str, int] | None = None  # a name whose figures are still to come, and its line
    announced: str | None = None  # by -v, before the benchmark's first run
    is_verbose: bool = False  # then what looks like a label was printed by a benchmark
    time: date | None = None

    def read(self, line: int, text: str, time: date | None) -> None:
        self.time = time
        if ended := _ENDED.search(text):
            self._end(*ended.groups())
        elif result := _RESULT.search(text):
            self.expect_no_figures()
            self._add(result[1], self._measures(result[2], line))
        elif begun := _BEGUN.match(text):
            self.expect_no_figures()
            self.begun = (begun[1], line)
            self._finish(text[begun.end() :], line)
        elif re.fullmatch(_NAME, text.rstrip()):
            self.announced, self.is_verbose = text.rstrip(), True
        elif _CRASH.match(text) or _PACKAGE_DONE.match(text):
            self._close(text)
        elif self.begun:
            self._finish(text, line)
        elif label := _LABEL.match(text):
            self._label(label[1], (label[2] or "").strip())

    def expect_no_figures(self) -> None:
        if self.begun:
            cause = f"the result of {shown(self.begun[0])} is cut short or damaged"
            raise self.file.error(cause, "Run it again, or delete the line", self.begun[1])

    def _finish(self, text: str, line: int) -> None:
        if self.begun and (figures := _LATE_FIGURES.search(text)):
            self._add(self.begun[0], self._measures(figures[1], line))

    def _end(self, outcome: str, name: str) -> None:
        last = self.results[-1] if self.results else None
        if outcome == "SKIP":
            self.reading.leave_out("skipped by the tool")
        # A parent fails with its sub-benchmark, and is no sample itself.
        elif not (last and last.name.startswith(f"{name}/")):
            self._add(name, FAILED)
        self.begun = self.announced = None

    def _close(self, text: str) -> None:
        if _CRASH.match(text):
            self.reading.note(f"{self.file.path} reports a failure, so some benchmarks may not have run.")
            if running := self.begun[0] if self.begun else self.announced:
                self._add(running, FAILED)
        if done := _PACKAGE_DONE.match(text):
            self._name_package(done[1])
            self.package, self.announced, self.is_verbose = "", None, False

    def _label(self, key: str, value: str) -> None:
        if key == "pkg":
            self._name_package(value)
        elif not self.is_verbose:
            self.labels = self.labels | {key: value}

    def _name_package(self, package: str) -> None:
        """An early failure comes before the `pkg:` line, and before Go 1.9 only the last line named it."""
        self.package = package
        for result in reversed(self.results):
            if result.package:
                break
            result.package = package

    def _add(self, name: str, sample: Sample) -> None:
        dated = {**sample, "date": self.time} if self.time else sample
        self.results.append(Result(self.package, name, self.labels, dated))
        self.begun = self.announced = None

    def _measures(self, text: str, line: int) -> Sample:
        words = text.split()
        cells: dict[str, object] = {"accepted": True}
        for value, unit in zip(words[::2], words[1::2], strict=True):
            column, factor = _UNITS.get(unit) or (counter_column(unit), "1")
            if column in cells:
                raise self.file.error(f"the result gives {shown(unit)} twice", "Keep one of them", line)
            cells[column] = scaled(float(value), factor)
        return cells
