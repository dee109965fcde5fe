"""Where two JSON values differ, in words."""

import json
from collections.abc import Iterator
from math import isclose
from typing import Any, NamedTuple

_LONGEST = 160


class Difference(NamedTuple):
    field: str
    found: str
    expected: str


def differences(found: Any, expected: Any, tolerance: float = 0, field: str = "") -> Iterator[Difference]:
    """`tolerance` is relative, and applies to numbers that were computed as floats."""
    if found == expected and isinstance(found, bool) == isinstance(expected, bool):
        return
    if _have_ids(found) and _have_ids(expected) and _by_id(found) != _by_id(expected):
        found, expected = _by_id(found), _by_id(expected)
    if isinstance(found, dict) and isinstance(expected, dict):
        for key in dict.fromkeys([*expected, *found]):
            yield from differences(found.get(key), expected.get(key), tolerance, f"{field}.{key}".lstrip("."))
    elif isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        for index, pair in enumerate(zip(found, expected, strict=True)):
            yield from differences(pair[0], pair[1], tolerance, f"{field}[{index}]")
    elif not (type(found) is type(expected) is float and isclose(found, expected, rel_tol=tolerance)):
        yield Difference(field, _spelled(found), _spelled(expected))


def _have_ids(value: Any) -> bool:
    is_listed = isinstance(value, list) and all(isinstance(item, dict) and "id" in item for item in value)
    return is_listed and len(_by_id(value)) == len(value)


def _by_id(items: list[dict[str, Any]]) -> dict[str, Any]:
    return {str(item["id"]): item for item in items}


def _spelled(value: Any) -> str:
    text = "nothing" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"
