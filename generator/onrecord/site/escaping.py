"""Keeps users' text as text, in HTML, XML and Markdown, and under any plugin that reads the page after us."""

import re
import string

from markupsafe import Markup

_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029, 0xFFFE, 0xFFFF], " ")
# Braces would start a template for a macros plugin. A line break would let text start a Markdown block.
_IN_HTML = (
    _CONTROLS
    | {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}
    | {ord(mark): f"&#{ord(mark)};" for mark in "\"'{}"}
)
_IN_MARKDOWN = {ord(mark): f"&#{ord(mark)};" for mark in string.punctuation if mark not in ".,%?-"} | _IN_HTML
_MARKS = re.compile(f"[{re.escape(''.join(map(chr, _IN_HTML)))}]")


def as_html(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    text = "" if value is None else str(value)
    return Markup(text.translate(_IN_HTML) if _MARKS.search(text) else text)


def as_markdown(value: object) -> Markup:
    return Markup(str(value).translate(_IN_MARKDOWN))


def sealed_off(html: str) -> Markup:
    """Rendered HTML as one line that no later template or preprocessor takes for its own."""
    return Markup(html.strip().replace("{", "&#123;").replace("}", "&#125;").replace("\n", "&#10;"))
