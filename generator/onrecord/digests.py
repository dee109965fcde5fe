"""SHA-256 digests, spelled `sha256:<hex>`."""

import hashlib
from pathlib import Path
from typing import Any

import rfc8785


def digest_of(value: Any) -> str:
    """The digest of a JSON value's RFC 8785 form."""
    return digest_of_bytes(rfc8785.dumps(value))


def digest_of_bytes(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def digest_of_file(path: Path) -> str:
    with path.open("rb") as stream:
        return "sha256:" + hashlib.file_digest(stream, "sha256").hexdigest()


def short(digest: str) -> str:
    return digest.removeprefix("sha256:")[:8]
