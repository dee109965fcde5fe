"""Joins the tables of several runs into one frame."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from onrecord.errors import OnrecordError, Problem
from onrecord.tables.canonical import Kind, table_sql
from onrecord.tables.database import connect, quoted
from onrecord.tables.frame import Column, Frame, Labels

Table = tuple[Path, Mapping[str, Kind]]


def load_frame(tables: Mapping[str, Table], wanted: set[str]) -> Frame:
    """`tables` holds each run's file and the kinds of its columns. Only the `wanted` columns are read."""
    held = [item for _, columns in tables.values() for item in columns.items()]
    text = {name for name, kind in held if kind == "text"}
    names = sorted(wanted.intersection(name for name, _ in held))
    labelled = ["task", "arm", *(name for name in names if name in text)]
    with connect() as connection:
        types = ", ".join(f"{quoted(name)} {'VARCHAR' if name in text else 'DOUBLE'}" for name in names)
        connection.execute(
            f'CREATE TABLE rows ("#run" INTEGER, task VARCHAR, arm VARCHAR, replicate BIGINT, {types})'
        )
        for index, (run_id, (path, columns)) in enumerate(tables.items()):
            # A column that is text in any run is read as text in all of them.
            kinds: dict[str, Kind] = {name: "text" if name in text else "number" for name in columns}
            kept = ", ".join(
                map(quoted, ["task", "arm", "replicate", *(name for name in names if name in columns)])
            )
            try:
                connection.execute(
                    f'INSERT INTO rows BY NAME SELECT {index} AS "#run", {kept} FROM ({table_sql(path, kinds)})'
                )
            except duckdb.Error as error:
                cause = f"this is not the table that run `{run_id}` describes: {str(error).splitlines()[0]}"
                raise OnrecordError(
                    Problem(cause, "Withdraw the run with `redact: true`", path.name)
                ) from None
        labels = {name: _number_labels(connection, name) for name in labelled}
        arrays = _fetch(connection, labelled, [name for name in names if name not in text])
    # Codes cross over narrow, and widen only once DuckDB has let go of its own copy.
    for name in ("#run", *labelled):
        arrays[name] = arrays[name].astype(np.intp)
    found: dict[str, Column] = {
        name: Labels(arrays[name], labels[name]) if name in labels else arrays[name] for name in names
    }
    task, arm = (Labels(arrays[name], labels[name]) for name in ("task", "arm"))
    return Frame(task, arm, Labels(arrays["#run"], list(tables)), arrays["replicate"], found)


def _number_labels(connection: duckdb.DuckDBPyConnection, name: str) -> list[str]:
    column, table = quoted(name), quoted(f"labels of {name}")
    connection.execute(
        f"CREATE TABLE {table} AS SELECT label, row_number() OVER (ORDER BY label) - 1 AS code "
        f"FROM (SELECT DISTINCT {column} AS label FROM rows WHERE {column} IS NOT NULL)"
    )
    labels: list[str] = (
        connection.execute(f"SELECT label FROM {table} ORDER BY code").fetchnumpy()["label"].tolist()
    )
    return labels


def _fetch(connection: duckdb.DuckDBPyConnection, labelled: list[str], numeric: list[str]) -> dict[str, Any]:
    cells, joins = ['"#run"', "coalesce(rows.replicate, 0) AS replicate"], []
    for name in labelled:
        table = quoted(f"labels of {name}")
        cells.append(f"coalesce({table}.code, -1)::INTEGER AS {quoted(name)}")
        joins.append(f"LEFT JOIN {table} ON {table}.label = rows.{quoted(name)}")
    for name in numeric:
        cell = f"rows.{quoted(name)}"
        cells.append(f"CASE WHEN isfinite({cell}) THEN {cell} ELSE 'nan'::DOUBLE END AS {quoted(name)}")
    arrays = connection.execute(f"SELECT {', '.join(cells)} FROM rows {' '.join(joins)}").fetchnumpy()
    return {name: np.asarray(array) for name, array in arrays.items()}
