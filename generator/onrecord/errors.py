"""The one root error, and the located problems that it carries."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True)
class Problem:
    """Prints as `file:line: field: what is wrong. What to do.`"""

    cause: str
    remedy: str
    file: str | None = None
    line: int | None = None
    field: str | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file
        sentences = " ".join(_sentence(text) for text in (self.cause, self.remedy) if text)
        return ": ".join(part for part in (place, self.field, sentences) if part)


class OnrecordError(Exception):
    """Something is wrong with the records, the input or a site. `problems` holds all that was found."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refuse(problems: Iterable[Problem]) -> None:
    """Raise if there is any problem, so that the user sees them all in one pass."""
    if found := tuple(dict.fromkeys(problems)):
        raise OnrecordError(*found)


def suggest(word: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not among the known ones."""
    names = list(known)
    if close := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Use one of: {listing(names, 12)}" if names else "None is defined yet"


def listing(names: Iterable[str], most: int = 5, last: str = ", ") -> str:
    """`a, b, c and 4 more`. In a list that is not cut short, `last` goes before the last name."""
    items = list(names)
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most} more"
    return last.join(part for part in (", ".join(items[:-1]), *items[-1:]) if part)


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else text + "."
