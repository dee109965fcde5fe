"""The files that a protocol depends on, held against the digests in its seal."""

from pathlib import Path

from onrecord.digests import digest_of_file
from onrecord.errors import Problem
from onrecord.ledger.study import Ledger, Terms


class Pins:
    def __init__(self, root: Path, ledger: Ledger, terms: Terms) -> None:
        assert terms.protocol is not None
        sealed = dict(ledger.entries[terms.id].seal.pins or {})
        for key in ledger.revisions_of(terms.id, "amend"):
            if ledger.precedence.ahead(key, terms.runs):
                sealed |= ledger.entries[key].seal.pins or {}
        listed = terms.protocol.runner.pins if terms.protocol.runner else []
        self._root, self._digests = root, {name: sealed.get(name) for name in listed}

    def changed(self) -> list[str]:
        return [
            name
            for name, digest in self._digests.items()
            if not (self._root / name).is_file() or digest_of_file(self._root / name) != digest
        ]

    def problems(self) -> list[Problem]:
        remedy = "Restore it. Before the first run, an amendment that sets `runner.pins` pins it anew"
        return [
            Problem("this pinned file is not what it was when the protocol was sealed", remedy, name)
            for name in self.changed()
        ]
