"""A tool's numbers, units and times, as cells."""

import math
import re
from datetime import date
from decimal import Decimal

from onrecord.importers.formats import parse_moment
from onrecord.importers.names import START_COLUMNS, normalised
from onrecord.tables.canonical import KEY_COLUMNS, STANDARD_COLUMNS

_SECONDS_IN = {
    "ns": "1e-9",
    "us": "1e-6",
    "ms": "1e-3",
    "s": "1",
    "sec": "1",
    "second": "1",
    "min": "60",
    "hr": "3600",
    "day": "86400",
}
_RESERVED = {*KEY_COLUMNS, *STANDARD_COLUMNS, *START_COLUMNS}


def number(value: object) -> float | None:
    """NaN and the infinities are unknown. What is no number at all raises."""
    if value is None or value in ("NaN", "+INF", "-INF"):  # JSON has no such numbers, so JMH quotes them
        return None
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(f"{value!a:.40} stands where a number should")
    return float(value) if math.isfinite(value) else None


def scaled(value: object, factor: str) -> float | None:
    """Multiplied in decimal, so that 262.7 ns is 2.627e-07 s and not its neighbour."""
    known = number(value)
    return None if known is None else float(Decimal(repr(known)) * Decimal(factor))


def seconds(value: object, unit: str) -> float | None:
    if unit not in _SECONDS_IN:
        raise ValueError(f"{unit!a:.40} is not a unit of time")
    return scaled(value, _SECONDS_IN[unit])


def counter_column(name: str) -> str:
    """`hits/op` is `hits per op`. A counter called `cost` or `calls` does not pass for the standard one."""
    spelled = name.replace("/", " per ").replace("%", " percent ")
    return f"counter {spelled}" if normalised(spelled) in _RESERVED else spelled


def moment(text: object) -> date | None:
    """A day or a time written year first. Any other order is ambiguous, and gives None."""
    try:
        return parse_moment(re.sub(r"^(\d{4})/(\d\d)/(\d\d)", r"\1-\2-\3", str(text)))
    except ValueError:
        return None
