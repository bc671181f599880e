"""Adds, replaces, lists and removes imports, all or nothing, and without holding up an arena's votes.

Rows are written a part at a time under an import that is not live, which no reader sees. One short transaction makes it
live, or ends that. The rows of an import that is not live are deleted afterwards, by the next change if need be.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
from sqlite_utils import Database

from arena.store.connection import Connection, StoreError
from arena.store.erasure import voter_digest
from arena.store.imported_rows import ImportedRows
from arena.store.job_lock import Job, job_lock
from arena.store.network_key import NetworkKey
from arena.store.rows import first, insert, stamp

_PART_ROWS = 2000
_PART_TEXT_BYTES = 2 << 20


@dataclass(frozen=True)
class Import:
    number: int
    source: str
    file: str | None  # unknown for what an earlier release imported


@dataclass
class Draft:
    """An import that is being written. It gets its number with its first rows."""

    source: str
    file: str
    number: int | None = None
    rows: int = 0
    rows_of_erased: int = 0  # which were left out


class Imports:
    def __init__(self, connection: Connection, database: Path) -> None:
        self._connection = connection
        self._database = database

    def summaries(self) -> list[dict[str, Any]]:
        """Each import with what is left of it after any erasures, oldest first."""
        query = """
            SELECT
                imports.id AS number, imports.source, file, imports.time AS imported,
                count(count) AS rows, coalesce(sum(count), 0) AS votes
            FROM imports
            LEFT JOIN import_parts ON import_id = imports.id
            LEFT JOIN imported_votes ON part = import_parts.id
            WHERE live GROUP BY imports.id ORDER BY imports.id
        """
        with self._connection.reading() as db:
            return list(db.query(query))

    @contextmanager
    def editing(self, on_wait: Callable[[], None] = lambda: None) -> Iterator["ImportEditor"]:
        """Sole charge of the imports, so that any which is not live must be a leftover."""
        with job_lock(self._database, Job.IMPORT, on_wait):
            self._delete_leftovers()
            try:
                yield ImportEditor(self._connection, self._database)
            finally:
                with suppress(StoreError):  # nobody sees them, and the next change tries again
                    self._delete_leftovers()

    def _delete_leftovers(self) -> None:
        with self._connection.reading() as db:
            numbers = db.execute("SELECT id FROM imports WHERE NOT live").fetchall()
        for (number,) in numbers:
            self._delete(number)

    def _delete(self, number: int) -> None:
        with self._connection.reading() as db:
            parts = db.execute("SELECT id FROM import_parts WHERE import_id = ?", [number]).fetchall()
        for (part,) in parts:
            with self._connection.writing_one_of_many() as db:
                db.execute("DELETE FROM imported_votes WHERE part = ?", [part])
                db.execute("DELETE FROM import_parts WHERE id = ?", [part])
        with self._connection.writing_one_of_many() as db:
            db.execute("DELETE FROM imports WHERE id = ?", [number])


class ImportEditor:
    """What can be done while no other process changes the imports."""

    def __init__(self, connection: Connection, database: Path) -> None:
        self._connection = connection
        self.network_key = NetworkKey(connection, database)
        self.rows = ImportedRows(connection)

    def live(self) -> list[Import]:
        """Oldest first."""
        with self._connection.reading() as db:
            return [Import(*row) for row in db.execute("SELECT id, source, file FROM imports WHERE live ORDER BY id")]

    def models_that_count(self, without_source: str | None) -> set[str]:
        """The models that have a vote that counts."""
        query = "SELECT DISTINCT model_a, model_b FROM vote_log WHERE excluded IS NULL AND count AND source IS NOT ?"
        with self._connection.reading() as db:
            return {name for pair in db.execute(query, [without_source]) for name in pair}

    def count_ruled_out(self, imports: Sequence[Import]) -> int:
        """How many of their rows a ruling excludes that will not pass to new rows, as one on a battle's id does."""
        query = """
            SELECT count(DISTINCT vote_id) FROM ruled_out
            CROSS JOIN imported_votes ON imported_votes.id = -vote_id
            CROSS JOIN import_parts ON import_parts.id = part
            WHERE import_id = ? AND excluded_as != 'set_aside'
        """
        with self._connection.reading() as db:
            return sum(first(db, query, [each.number]) for each in imports)

    def add(self, draft: Draft, rows: pd.DataFrame) -> None:
        """Writes rows that have columns of `imported_votes`, among them `digest`."""
        rows = rows.assign(source=draft.source)
        names = ", ".join(rows.columns)
        marks = ", ".join("?" * len(rows.columns))
        for cells in _parts(rows):
            with self._connection.writing_one_of_many() as db:
                part = _new_part(db, draft)
                kept = _without_erased(db, cells, list(rows.columns))
                db.conn.executemany(f"INSERT INTO imported_votes (part, {names}) VALUES ({part}, {marks})", kept)
            draft.rows += len(kept)
            draft.rows_of_erased += len(cells) - len(kept)

    def publish(self, draft: Draft, replacing: Sequence[Import], now: datetime) -> int:
        """Shows the draft to readers, if it has rows, in place of other imports. Returns how many rows those had."""
        if not draft.rows and not replacing:
            return 0
        replaced = self._count_rows(replacing)
        with self._connection.writing_one_of_many() as db:
            if draft.rows:
                db.execute("UPDATE imports SET live = TRUE, time = ? WHERE id = ?", [stamp(now), draft.number])
            _withdraw(db, replacing)
            _announce(db, growth=draft.rows - replaced)
        return replaced

    def remove(self, imports: Sequence[Import]) -> int:
        """Takes imports from readers. Returns how many rows they had."""
        removed = self._count_rows(imports)
        with self._connection.writing_one_of_many() as db:
            _withdraw(db, imports)
            _announce(db, growth=-removed)
        return removed

    def _count_rows(self, imports: Sequence[Import]) -> int:
        query = "SELECT count(*) FROM import_parts JOIN imported_votes ON part = import_parts.id WHERE import_id = ?"
        with self._connection.reading() as db:
            return sum(first(db, query, [each.number]) for each in imports)


def _parts(rows: pd.DataFrame) -> Iterator[list[tuple[Any, ...]]]:
    """The rows' cells, in lots that are quick to write. An empty cell is NaN, which SQLite stores as NULL."""
    if rows.empty:
        return
    text_bytes = int(rows.select_dtypes("str").memory_usage().sum())
    parts = max(len(rows) / _PART_ROWS, text_bytes / _PART_TEXT_BYTES)
    size = math.ceil(len(rows) / math.ceil(parts))
    columns = [rows[name].to_numpy() for name in rows.columns]
    for start in range(0, len(rows), size):
        cells = [column[start : start + size].tolist() for column in columns]
        yield list(zip(*cells, strict=True))


def _new_part(db: Database, draft: Draft) -> int | None:
    if draft.number is None:
        draft.number = insert(db, "imports", {"source": draft.source, "file": draft.file, "live": False})
    return insert(db, "import_parts", {"import_id": draft.number})


def _without_erased(db: Database, cells: list[tuple[Any, ...]], columns: list[str]) -> list[tuple[Any, ...]]:
    """Leaves out erased voters' rows. It asks anew for each part, since a voter can be erased during an import."""
    erased = {digest for (digest,) in db.execute("SELECT digest FROM erased_voters")}
    if not erased or "voter" not in columns:
        return cells
    voter = columns.index("voter")
    return [row for row in cells if not isinstance(row[voter], str) or voter_digest(row[voter]) not in erased]


def _withdraw(db: Database, imports: Sequence[Import]) -> None:
    db.conn.executemany("UPDATE imports SET live = FALSE WHERE id = ?", [[each.number] for each in imports])


def _announce(db: Database, growth: int) -> None:
    """Makes the board stale. It also takes the revision for the number of votes, so only more rows count in full."""
    db.execute("UPDATE changes SET revision = revision + ?", [max(growth, 1)])
