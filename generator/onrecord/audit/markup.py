"""What an HTML page shows of the companion."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote, urljoin

HOME = "index.html"
# Stands for the site's root while links are resolved, so that one that leaves the site is seen to.
_ROOT = "file:///site/"
_HEADING = re.compile("h[1-6]")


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
    # For each block, the last heading since the block before it, or "".
    headings: list[Piece] = field(default_factory=list)
    # The title and the description, which search results and link previews show.
    summaries: list[Piece] = field(default_factory=list)
    # From the site's root, unless they leave it.
    links: list[str] = field(default_factory=list)


def read_page(html: str, path: str) -> Shown:
    reader = _Reader(path)
    reader.feed(html)
    reader.close()
    return reader.shown


def _target(path: str, link: str) -> str:
    """One spelling for a link, whichever builder wrote it, and with or without folder URLs."""
    try:
        address, mark, fragment = urljoin(_ROOT + path, link).partition("#")
    except ValueError:
        return link
    if address.startswith(_ROOT):
        address = unquote(address.removeprefix(_ROOT)) + (HOME if address.endswith("/") else "")
    return address + mark + fragment


@dataclass
class _OpenFigure:
    tag: str
    reference: str
    line: int
    depth: int = 1
    text: str = ""


class _Reader(HTMLParser):
    def __init__(self, path: str) -> None:
        super().__init__()
        self.shown = Shown()
        self._path, self._sections = path, 0
        self._heading, self._in_permalink = "", False
        # The heading or the title whose text is being read.
        self._within: str | None = None
        self._figures: list[_OpenFigure] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        # A browser takes the first of a repeated attribute.
        values, line = {name: value or "" for name, value in reversed(attrs)}, self.getpos()[0]
        if tag == "a" and "href" in values:
            values["href"] = _target(self._path, values["href"])
            self.shown.links.append(values["href"])
        if tag == "section" and not self._sections and "onrecord" in values.get("class", "").split():
            self.shown.headings.append(Piece(" ".join(self._heading.split()), line))
            self._sections, self._heading, self._within = 1, "", None
        elif self._sections:
            self._sections += tag == "section"
        elif _HEADING.fullmatch(tag):
            self._within, self._heading = tag, ""
        elif tag == "title":
            self._within = tag
        elif tag == "meta" and "description" in values.get("name", values.get("property", "")).lower():
            self.shown.summaries.append(Piece(values.get("content", ""), line))
        if self._sections:
            values.pop("data-search-exclude", None)  # Zensical takes it out once it has obeyed it.
            kept = "".join(f' {name}="{value}"' for name, value in sorted(values.items()))
            self.shown.pieces.append(Piece(f"<{tag}{kept}>", line))
        self._in_permalink |= tag == "a" and values.get("class") == "headerlink"
        for figure in self._figures:
            figure.depth += figure.tag == tag
        if "data-figure" in values:
            self._figures.append(_OpenFigure(tag, values["data-figure"], line))

    def handle_endtag(self, tag: str) -> None:
        self._sections -= tag == "section" and self._sections > 0
        self._in_permalink &= tag != "a"
        if tag == self._within:
            self._within = None
        for figure in self._figures:
            figure.depth -= figure.tag == tag
        self._finish([figure for figure in self._figures if not figure.depth])

    def handle_data(self, data: str) -> None:
        for figure in self._figures:
            figure.text += data
        if self._sections and data.strip():
            self.shown.pieces.append(Piece(" ".join(data.split()), self.getpos()[0]))
        elif self._within == "title":
            self.shown.summaries.append(Piece(data, self.getpos()[0]))
        elif self._within and not self._in_permalink:
            self._heading += data

    def close(self) -> None:
        super().close()
        self._finish(list(self._figures))

    def _finish(self, figures: list[_OpenFigure]) -> None:
        for figure in figures:
            self._figures.remove(figure)
            self.shown.figures.append(Figure(figure.reference, " ".join(figure.text.split()), figure.line))
