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


@dataclass(frozen=True)
class Report:
    cells: Cells = field(default_factory=dict)
    estimated_cost: bool = False
    problems: tuple[Problem, ...] = ()


def read_report(path: Path, needs: Needs) -> Report:
    """Every number, and the text that is standard or that the study names. Other text may be a transcript."""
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
        name: value
        for name, value in zip(sorted(imported.columns), values, strict=True)
        if imported.columns[name] == "number" or name in named or name in STANDARD_COLUMNS
    }
    return Report(cells, imported.estimated_cost)
