"""An arena's database, which is read through its views alone and never written."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pandas as pd

from ranking.errors import InputError
from ranking.logs.tables.table import Header, Query, Table, row_number

_PART_ROWS = 50_000


def is_database(path: Path) -> bool:
    """Whether the file is an SQLite database.

    It asks SQLite, and must not peek at the file itself. Closing any handle on a file drops every lock that the
    process holds on it. In a process that is also writing votes, the next outside reader would then delete the live
    write-ahead log, and later votes would be lost.
    """
    try:
        with _connect(path) as connection:
            return bool(connection.execute("PRAGMA page_count").fetchone()[0])
    except sqlite3.Error as error:
        return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB


def _connect(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True))


def read_database(path: Path, query: Query) -> Iterator[Table]:
    """Reads the chosen columns of one view as they are at one moment, a part at a time."""
    view = query.view
    try:
        with _connect(path) as connection:
            names = [column[0] for column in connection.execute(f"SELECT * FROM {view} LIMIT 0").description]
            header = Header.of(names, query.choose, f"{path}, {view}")
            columns = ", ".join(_quoted(names[position]) for position in header.chosen.values())
            part_rows = min(query.part_rows, _PART_ROWS)
            rows = 0
            for frame in pd.read_sql(f"SELECT {columns} FROM {view}", connection, chunksize=part_rows):
                part = frame.set_axis(list(header.chosen), axis=1).set_axis(frame.index + rows)
                yield Table(str(path), part, header.headings, place=row_number)
                rows += len(part)
    except (sqlite3.Error, pd.errors.DatabaseError) as error:
        raise InputError(f"{path} cannot be read as an arena's database: {error}.") from error


def _quoted(identifier: str) -> str:
    escaped = identifier.replace('"', '""')
    return f'"{escaped}"'
