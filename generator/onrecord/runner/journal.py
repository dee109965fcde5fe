"""The attempts that are not sealed yet. Each is stored, at every moment, as it would stand after a kill.

.onrecord/runs/<study>/<protocol>.json         the run that is being gathered
.onrecord/runs/<study>/<run>/<n>/attempt.json  one attempt, beside its `result` and `output.log`
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from onrecord import clock
from onrecord.files import write_file
from onrecord.intake.measurements import made_up_id
from onrecord.ledger.layout import Layout
from onrecord.ledger.study import Ledger
from onrecord.runner.schedule import Attempt

Cells = dict[str, Any]


@dataclass(frozen=True)
class Noted:
    attempt: Attempt
    started_at: str
    cells: Cells
    estimated_cost: bool = False


class Journal:
    def __init__(self, layout: Layout, ledger: Ledger, protocol_id: str) -> None:
        self._pointer = layout.state("runs", ledger.id, f"{protocol_id}.json")
        pending = json.loads(self._pointer.read_bytes())["run"] if self._pointer.exists() else None
        # A kill may have fallen between sealing a run and closing its journal.
        is_open = pending is not None and pending not in ledger.entries
        self.run_id: str = str(pending) if is_open else made_up_id("run", ledger, {"protocol": protocol_id})
        self.folder = layout.state("runs", ledger.id, self.run_id)
        self.entries: dict[int, Noted] = {}
        for file in self.folder.glob("*/attempt.json") if is_open else ():
            stored = json.loads(file.read_bytes())
            self.entries[int(file.parent.name)] = Noted(**stored | {"attempt": Attempt(*stored["attempt"])})

    def begin(self, attempt: Attempt, cells: Cells) -> int:
        if not self.entries:
            write_file(self._pointer, json.dumps({"run": self.run_id}).encode())
        number = len(self.entries) + 1
        for left_by_a_false_start in ("result", "output.log"):
            self.file(number, left_by_a_false_start).unlink(missing_ok=True)
        self.update(number, Noted(attempt, clock.stamp(clock.now()), cells))
        return number

    def update(self, number: int, noted: Noted) -> None:
        write_file(self.file(number, "attempt.json"), json.dumps(asdict(noted)).encode())
        self.entries[number] = noted

    def cancel(self, number: int) -> None:
        """For an attempt whose program never started."""
        self.file(number, "attempt.json").unlink()
        del self.entries[number]

    def file(self, number: int, name: str) -> Path:
        return self.folder / f"{number:04}" / name

    def write_rows(self) -> Path:
        rows = (noted.attempt._asdict() | noted.cells for _, noted in sorted(self.entries.items()))
        path = self.folder / "attempts.jsonl"
        write_file(path, "".join(json.dumps(row) + "\n" for row in rows).encode())
        return path

    def close(self) -> None:
        self._pointer.unlink(missing_ok=True)
