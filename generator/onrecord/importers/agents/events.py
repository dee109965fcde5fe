"""An agent's log is a series of JSON objects. Values are checked as they are taken, and never quoted."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from onrecord.errors import OnrecordError
from onrecord.importers.formats import InputFile

# Titles and bookkeeping may come before the first line that tells which agent wrote a log.
_OPENING_LINES = 50
_LARGEST_EXACT = 2**53


@dataclass(frozen=True)
class Event:
    """One object of a log, or an object inside one."""

    file: InputFile
    line: int | None
    fields: dict[str, Any]

    def get(self, name: str) -> Any:
        return self.fields.get(name)

    def inner(self, *path: str) -> "Event":
        """The object at this path, which is empty if there is none."""
        value: Any = self.fields
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return Event(self.file, self.line, value if isinstance(value, dict) else {})

    def text(self, name: str) -> str | None:
        value = self.get(name)
        return value if value and isinstance(value, str) else None

    def amount(self, name: str) -> float | None:
        value = self.get(name)
        if value is None:
            return None
        if type(value) not in (int, float) or not 0 <= value < _LARGEST_EXACT:
            raise self.damaged(name, "a number of 0 or more")
        return float(value)

    def count(self, name: str) -> int | None:
        value = self.amount(name)
        if value is not None and value != math.floor(value):
            raise self.damaged(name, "a whole number")
        return None if value is None else int(value)

    def time(self) -> datetime | None:
        if self.get("timestamp") is None:
            return None
        try:
            moment = datetime.fromisoformat(self.get("timestamp"))
            # The agents write UTC.
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
        except (TypeError, ValueError, OverflowError):
            raise self.damaged("timestamp", "an ISO 8601 time") from None

    def damaged(self, name: str, expected: str) -> OnrecordError:
        remedy = "Import the log as the agent wrote it"
        return self.file.error(f"this should be {expected}", remedy, self.line, name)


def events(file: InputFile) -> Iterator[Event]:
    """The objects of JSON Lines, of one array, or the file's only object."""
    if isinstance(file.document, dict):
        yield Event(file, 1, file.document)
    elif isinstance(file.document, list):
        yield from (_event(file, None, value) for value in file.document)
    else:
        yield from _lines(file)


def _lines(file: InputFile) -> Iterator[Event]:
    for line, text in file.lines():
        try:
            value = file.parse_json(text, line)
        except OnrecordError:
            raise file.error(
                "the line is cut off or is not JSON, so calls may be missing",
                "Copy the log again once the agent has ended, or delete the line to count the other calls",
                line,
            ) from None
        yield _event(file, line, value)


def opens_with(file: InputFile, is_telling: Callable[[Event], bool]) -> bool:
    """Whether one of the first objects is telling. One with a task or an arm is a row of someone's table."""
    if file.head.lstrip().startswith(("{", "[")):
        with suppress(OnrecordError):
            opening = islice(events(file), _OPENING_LINES)
            return any(is_telling(e) and not e.fields.keys() & {"task", "arm"} for e in opening)
    return False


def _event(file: InputFile, line: int | None, value: object) -> Event:
    if not isinstance(value, dict):
        raise file.error("this is not an event of an agent's log", "Delete it, or check --format", line)
    return Event(file, line, value)
