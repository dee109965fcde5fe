"""Reads what a command wrote to ONRECORD_RESULT, with the importers that `import` uses."""

import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from onrecord.errors import OnrecordError, Problem
from onrecord.importers.pipeline import make_table
from onrecord.importers.request import Needs, Options
from onrecord.runner.journal import Cells
from onrecord.tables.canonical import STANDARD_COLUMNS, table_sql
from onrecord.tables.database import connect

# A run's columns are those of all its reports, and too many could not be sealed.
MOST_COLUMNS = 200


@dataclass(frozen=True)
class Report:
    cells: Cells = field(default_factory=dict)
    estimated_cost: bool = False
    problems: tuple[Problem, ...] = ()

    def fitting(self, present: set[str], needs: Needs) -> "Report":
        """Without the numbers that nobody asked for and that a run with these columns has no room for."""
        asked = {*present, *STANDARD_COLUMNS, *(needs.columns or ()), *needs.numeric}
        surplus = [name for name in self.cells if name not in asked][max(MOST_COLUMNS - len(present), 0) :]
        return replace(self, cells={name: cell for name, cell in self.cells.items() if name not in surplus})


def read_report(path: Path, needs: Needs) -> Report:
    """Numbers, and the text that is standard or that the study names. Other text may be a transcript."""
    if not path.exists() or not path.stat().st_size:
        return Report()
    needs = replace(needs, tasks=None, arms=None, replicates=None)
    try:
        try:
            return _read(path, replace(needs, columns=None), needs.columns or frozenset())
        except OnrecordError:
            # A flaw in a value that nobody asked for must not cost the attempt its measures.
            return _read(path, needs, needs.columns or frozenset())
    except OnrecordError as error:
        return Report(problems=error.problems)


def _read(path: Path, needs: Needs, named: frozenset[str]) -> Report:
    with tempfile.TemporaryDirectory(prefix="onrecord-") as scratch, connect() as connection:
        table = Path(scratch, "table.csv")
        imported = make_table([path], Options(task="task", arm="arm"), needs, table)
        if imported.rows != 1:
            cause = f"this holds {imported.rows:,} rows, and an attempt is one"
            raise OnrecordError(Problem(cause, "Write one JSON object, or one agent's log", str(path)))
        _, _, _, *values = connection.execute(table_sql(table, imported.columns)).fetchall()[0]
    cells = {
        # A status of 200 must not become the text `200.0` when another attempt's is a word.
        name: int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
        for name, value in zip(sorted(imported.columns), values, strict=True)
        if imported.columns[name] == "number" or name in named or name in STANDARD_COLUMNS
    }
    return Report(cells, imported.estimated_cost)
