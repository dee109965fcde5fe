"""Holds what the pages show against the JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import zip_longest
from urllib.parse import unquote, urljoin

from onrecord.audit.markup import Piece, Shown, read_page
from onrecord.audit.published import DISTRUST
from onrecord.audit.sites import Absent, Site, is_within
from onrecord.companion.bundle import StudyData
from onrecord.companion.models import Pages
from onrecord.companion.references import BrokenReference, quote
from onrecord.errors import Problem
from onrecord.site import paths
from onrecord.site.pages import Renderer

_HOME = "index.html"
# Stands for the site's root while links are resolved, so that one that leaves the site is seen to.
_ROOT = "file:///site/"
_MOST_OTHER_PAGES = 10_000


@dataclass
class PageFindings:
    pages: int = 0
    figures: int = 0
    # Whether the pages could be drawn again and compared whole.
    redrawn: bool = False
    problems: list[Problem] = field(default_factory=list)


def audit_pages(site: Site, studies: Mapping[str, StudyData], about: Pages) -> PageFindings:
    found = PageFindings(redrawn=not about.own_templates and about.generator == version("onrecord"))
    renderer = Renderer(studies, about)
    drawn = {
        _built(path): data.decode() for path, data in renderer.files().items() if isinstance(data, bytes)
    }
    verdicts = {
        _built(paths.page_path(study.id, claim)): f"{study.id}/{claim}.verdict"
        for study in studies.values()
        for claim in study.claims
    }
    queue = [_HOME, *(path for path in drawn if path.endswith(".html"))]
    seen = set(queue)
    for path in queue:
        try:
            page, place = read_page(site.read(path).decode(errors="replace")), site.place(path)
        except Absent:
            if path in drawn or path == _HOME:
                found.problems.append(Problem("this page is missing", DISTRUST, site.place(path)))
            continue
        problems = list(_figure_problems(page, studies, place))
        if path in verdicts and all(figure.reference != verdicts[path] for figure in page.figures):
            problems.append(Problem("this page does not show its claim's verdict", DISTRUST, place))
        # The home page is the author's, and may lack the list of studies.
        if found.redrawn and not problems and (path in drawn or page.pieces):
            expected = drawn.get(path) or (renderer.study_list() if path == _HOME else "")
            problems += _first_difference(page.pieces, read_page(expected).pieces, place)
        found.problems += problems
        found.pages, found.figures = found.pages + 1, found.figures + len(page.figures)
        for linked in _linked_pages(path, page):
            if linked not in seen and len(seen) < len(drawn) + _MOST_OTHER_PAGES:
                seen.add(linked)
                queue.append(linked)
    if found.redrawn:
        found.problems += _other_file_problems(site, drawn)
    return found


def _built(path: str) -> str:
    return path.removesuffix(".md") + ".html" if path.endswith(".md") else path


def _figure_problems(page: Shown, studies: Mapping[str, StudyData], place: str) -> Iterator[Problem]:
    for figure in page.figures:
        try:
            expected = " ".join(quote(studies, figure.reference).text.split())
        except BrokenReference:
            expected = None
        if figure.text != expected:
            says = "has no such figure" if expected is None else f'says "{expected}"'
            yield Problem(
                f'the page shows "{figure.text}", and the JSON {says}',
                DISTRUST,
                place,
                figure.line,
                figure.reference,
            )


def _first_difference(shown: list[Piece], expected: list[Piece], place: str) -> Iterator[Problem]:
    nothing = Piece("nothing more", shown[-1].line if shown else 1)
    for found, wanted in zip_longest(shown, expected, fillvalue=nothing):
        if found.content != wanted.content:
            cause = f'the page has "{found.content[:300]}" where the JSON gives "{wanted.content[:300]}"'
            yield Problem(cause, DISTRUST, place, found.line)
            return


def _other_file_problems(site: Site, drawn: Mapping[str, str]) -> Iterator[Problem]:
    """The feed and the badges."""
    for path, text in drawn.items():
        if (
            path.endswith((".svg", ".xml"))
            and site.read(path).decode(errors="replace").split() != text.split()
        ):
            yield Problem("this is not what the JSON gives", DISTRUST, site.place(path))


def _linked_pages(path: str, page: Shown) -> Iterator[str]:
    for link in dict.fromkeys(link.partition("#")[0].partition("?")[0] for link in page.links):
        try:
            target = urljoin(_ROOT + path, link)
        except ValueError:
            continue
        name = unquote(target.removeprefix(_ROOT)) + (_HOME if target.endswith("/") else "")
        if target.startswith(_ROOT) and name.endswith(".html") and is_within(name):
            yield name
