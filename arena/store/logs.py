"""Reads the vote log out for export, and brings other logs in."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlite_utils import Database

from arena.store.connection import Connection, stamp

_BATCH_ROWS, _BATCH_CHARS = 20_000, 8_000_000


@dataclass(frozen=True)
class Filters:
    since: datetime | None = None
    before: datetime | None = None
    models: Sequence[str] = ()
    category: str | None = None
    unvoted: bool = False
    judge: str | None = None  # whose verdicts to give in place of the votes


class LogReader:
    """Everything that it gives is from one moment."""

    def __init__(self, db: Database, filters: Filters) -> None:
        self._db = db
        self._views = (
            ["judge_log"] if filters.judge else ["vote_log", "unvoted_log"] if filters.unvoted else ["vote_log"]
        )
        marks = ", ".join("?" * len(filters.models))
        tests: dict[str, Sequence[Any]] = {
            "time >= ?": [stamp(filters.since)] if filters.since else [],
            "voter = ? COLLATE NOCASE": [filters.judge] if filters.judge else [],
            "time < ?": [stamp(filters.before)] if filters.before else [],
            "category = ? COLLATE NOCASE": [filters.category] if filters.category else [],
            f"(model_a COLLATE NOCASE IN ({marks}) OR model_b COLLATE NOCASE IN ({marks}))": [*filters.models] * 2,
        }
        self._where = " AND ".join(test for test, values in tests.items() if values) or "1"
        self._values = [value for values in tests.values() for value in values]

    def count(self) -> int:
        queries = (f"SELECT count(*) FROM {view} WHERE {self._where}" for view in self._views)
        return sum(self._db.execute(query, self._values).fetchone()[0] for query in queries)

    def batches(self, columns: Sequence[str]) -> Iterator[list[dict[str, Any]]]:
        """Bounded in rows and in text."""
        batch, size = [], 0
        texts = [name for name in columns if name.startswith("conversation")]
        for view in self._views:
            for values in self._db.execute(
                f"SELECT {', '.join(columns)} FROM {view} WHERE {self._where}", self._values
            ):
                batch.append(row := dict(zip(columns, values, strict=True)))
                size += sum(len(row[name] or "") for name in texts)
                if len(batch) >= _BATCH_ROWS or size >= _BATCH_CHARS:
                    yield batch
                    batch, size = [], 0
        yield batch

    def models(self, columns: Sequence[str]) -> list[dict[str, Any]]:
        return list(self._db.query(f"SELECT {', '.join(columns)} FROM model_log"))

    def reported(self) -> set[str]:
        return {own for (own,) in self._db.execute("SELECT battle_id FROM reports JOIN battles ON id = battle")}


class Logs:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @contextmanager
    def reading(self, filters: Filters) -> Iterator[LogReader]:
        with self._connection.reading() as db:
            yield LogReader(db, filters)

    def add(self, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
        """All of them or none. Rows that their source already has are passed over; returns how many were new."""
        insert = f"INSERT INTO imported_votes ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        with self._connection.writing() as db:
            added = db.conn.executemany(f"{insert} ON CONFLICT DO NOTHING", rows).rowcount
            db.execute("UPDATE changes SET revision = revision + ?", [added])
            return added
