"""Sorts the certificates in a timestamp reply.

Authorities send their chain from the signer up, and rfc3161-client reads only DER's sorted order.
No signature covers that order.
"""

from collections.abc import Iterator
from typing import NamedTuple

# Which child to take at each level: TimeStampResp, ContentInfo, its content, SignedData, the certificates.
_PATH = (0, 1, 1, 0, 3)
_CERTIFICATES_TAG = 0xA0


class _Element(NamedTuple):
    start: int
    content: int
    end: int


def with_sorted_certificates(reply: bytes) -> bytes:
    """Anything that is laid out otherwise comes back unchanged, for the real parser to judge."""
    element = _Element(0, 0, len(reply))
    for index in _PATH:
        children = list(_children(reply, element))
        if index >= len(children):
            return reply
        element = children[index]
    certificates = b"".join(sorted(reply[child.start : child.end] for child in _children(reply, element)))
    if reply[element.start] != _CERTIFICATES_TAG or len(certificates) != element.end - element.content:
        return reply
    return reply[: element.content] + certificates + reply[element.end :]


def _children(data: bytes, parent: _Element) -> Iterator[_Element]:
    start = parent.content
    while start + 2 <= parent.end:
        length, content = data[start + 1], start + 2
        if length & 0x80:
            content += length & 0x7F
            length = int.from_bytes(data[start + 2 : content])
        if content + length > parent.end:
            return
        yield _Element(start, content, content + length)
        start = content + length
