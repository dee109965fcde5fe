"""What an HTML page shows of the companion."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import NamedTuple


class Figure(NamedTuple):
    reference: str
    text: str
    line: int


class Piece(NamedTuple):
    """A tag with its attributes, or some text."""

    content: str
    line: int


@dataclass
class Shown:
    figures: list[Figure] = field(default_factory=list)
    # Everything inside the blocks that onrecord draws.
    pieces: list[Piece] = field(default_factory=list)
    links: list[str] = field(default_factory=list)


def read_page(html: str) -> Shown:
    reader = _Reader()
    reader.feed(html)
    reader.close()
    return reader.shown


@dataclass
class _OpenFigure:
    tag: str
    reference: str
    line: int
    depth: int = 1
    text: str = ""


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.shown = Shown()
        self._sections = 0
        self._figures: list[_OpenFigure] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        # A browser takes the first of a repeated attribute.
        values, line = {name: value or "" for name, value in reversed(attrs)}, self.getpos()[0]
        if tag == "section" and (self._sections or "onrecord" in values.get("class", "").split()):
            self._sections += 1
        if self._sections:
            # How a link is spelled depends on the site builder.
            kept = "".join(f' {name}="{value}"' for name, value in sorted(values.items()) if name != "href")
            self.shown.pieces.append(Piece(f"<{tag}{kept}>", line))
        if tag == "a" and "href" in values:
            self.shown.links.append(values["href"])
        for figure in self._figures:
            figure.depth += figure.tag == tag
        if "data-figure" in values:
            self._figures.append(_OpenFigure(tag, values["data-figure"], line))

    def handle_endtag(self, tag: str) -> None:
        self._sections -= tag == "section" and self._sections > 0
        for figure in self._figures:
            figure.depth -= figure.tag == tag
        self._finish([figure for figure in self._figures if not figure.depth])

    def handle_data(self, data: str) -> None:
        for figure in self._figures:
            figure.text += data
        if self._sections and data.strip():
            self.shown.pieces.append(Piece(" ".join(data.split()), self.getpos()[0]))

    def close(self) -> None:
        super().close()
        self._finish(list(self._figures))

    def _finish(self, figures: list[_OpenFigure]) -> None:
        for figure in figures:
            self._figures.remove(figure)
            self.shown.figures.append(Figure(figure.reference, " ".join(figure.text.split()), figure.line))
