"""Reads the vote log out for export."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import pyarrow as pa
from sqlite_utils import Database

from arena.models.entrant import Entrant
from arena.store.connection import Connection
from arena.store.entrants import every_description
from arena.store.ledger import unentered_codenames
from arena.store.log_batches import in_batches, selection
from arena.store.rows import NOT_SET_ASIDE, first, stamp


@dataclass(frozen=True)
class Filters:
    """Which rows to export."""

    since: datetime | None = None
    before: datetime | None = None
    models: Sequence[str] = ()
    category: str | None = None
    unvoted: bool = False
    judge: str | None = None  # whose verdicts to give in place of the votes


@dataclass(frozen=True)
class Copies:
    """The rows beyond the first that a `count` stands for, and the size of their cells."""

    rows: int
    bytes: int


class LogReader:
    """Gives the rows that pass some filters, and what goes with them, all from one moment."""

    def __init__(self, db: Database, filters: Filters) -> None:
        self._db = db
        self._views = _views(filters)
        self.battles_set_aside = int(first(db, "SELECT count(*) FROM battles_set_aside"))  # none of which it gives
        self._where, self._values = _conditions(filters, has_set_aside=self.battles_set_aside > 0)

    def count(self) -> int:
        return int(self._total("1"))

    def copies(self, winners: Sequence[str], columns: Sequence[str], only_with_text: bool) -> Copies:
        """What it would add to write a row for each vote that counts and has one of these winners."""
        marks = ", ".join("?" * len(winners))
        repeated = f"count > 1 AND excluded IS NULL AND winner IN ({marks})"
        if only_with_text:
            repeated += " AND coalesce(prompt, conversation_a) IS NOT NULL"
        length = " + ".join(f"coalesce(length(CAST({name} AS BLOB)), 0)" for name in columns)
        return Copies(
            rows=int(self._total("count - 1", repeated, winners)),
            bytes=int(self._total(f"(count - 1) * ({length})", repeated, winners)),
        )

    def batches(self, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        """The rows, in batches that are bounded in number and in text."""
        for view in self._views:
            query = f"SELECT {selection(schema)} FROM {view} WHERE {self._where}"
            yield from in_batches(self._db.execute(query, self._values), schema)

    def models(self, columns: Sequence[str]) -> list[dict[str, Any]]:
        """The model table."""
        return list(self._db.query(f"SELECT {', '.join(columns)} FROM model_log"))

    def unentered_codenames(self) -> list[dict[str, Any]]:
        """The private models that have judged or been judged, and have not entered."""
        return [{"model": name, "codename": codename} for name, codename in unentered_codenames(self._db).items()]

    def unintroduced(self) -> list[str]:
        """The models that an earlier release played for a judge without recording whether they were private."""
        query = "SELECT DISTINCT model FROM trial_answers WHERE model COLLATE NOCASE NOT IN (SELECT name FROM models)"
        return [name for (name,) in self._db.execute(query)]

    def descriptions(self) -> list[Entrant]:
        return every_description(self._db)

    def notices(self) -> list[str]:
        """Each wording of the notice that volunteers have accepted, oldest first."""
        return [text for (text,) in self._db.execute("SELECT text FROM notices ORDER BY rowid")]

    def reported(self) -> set[str]:
        """The ids of the battles that were reported, unless a maintainer found nothing wrong."""
        # Without the cross join, every battle is scanned.
        query = "SELECT battle_id FROM reports CROSS JOIN battles ON id = battle WHERE dismissed IS NULL"
        return {battle_id for (battle_id,) in self._db.execute(query)}

    def _total(self, term: str, condition: str = "TRUE", values: Sequence[Any] = ()) -> float:
        """The sum of a term over the rows that also meet a condition."""
        total = 0.0
        for view in self._views:
            # Without the LIMIT, SQLite merges the two queries, and then works out every column of every row.
            terms = f"SELECT {term} AS term FROM {view} WHERE {self._where} AND {condition} LIMIT -1"
            total += first(self._db, f"SELECT total(term) FROM ({terms})", [*self._values, *values])
        return total


class Logs:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @contextmanager
    def reading(self, filters: Filters) -> Iterator[LogReader]:
        with self._connection.reading() as db:
            yield LogReader(db, filters)

    def has_votes(self) -> bool:
        """Whether any vote counts."""
        with self._connection.reading() as db:
            return bool(first(db, "SELECT 1 FROM vote_log WHERE excluded IS NULL AND count LIMIT 1"))

    def votes_by(self, label: Literal["category", "topic"]) -> list[dict[str, Any]]:
        """Each value of a label with its votes that count, the largest first."""
        query = f"""
            SELECT {label}, sum(count) AS votes FROM vote_log WHERE {label} IS NOT NULL AND excluded IS NULL
            GROUP BY {label} ORDER BY votes DESC, {label}
        """
        with self._connection.reading() as db:
            return list(db.query(query))

    def models_with_votes(self) -> set[str]:
        """Those with a vote that counts."""
        with self._connection.reading() as db:
            pairs = db.execute("SELECT DISTINCT model_a, model_b FROM vote_log WHERE excluded IS NULL")
            return {name for pair in pairs for name in pair}


def _views(filters: Filters) -> list[str]:
    if filters.judge:
        return ["judge_log"]
    return ["vote_log", "unvoted_log"] if filters.unvoted else ["vote_log"]


def _conditions(filters: Filters, has_set_aside: bool) -> tuple[str, list[Any]]:
    """A WHERE clause, and the values for its marks."""
    conditions: dict[str, Sequence[Any]] = {}
    if has_set_aside:
        conditions[NOT_SET_ASIDE] = []
    if filters.since:
        conditions["time >= ?"] = [stamp(filters.since)]
    if filters.before:
        conditions["time < ?"] = [stamp(filters.before)]
    if filters.judge:
        conditions["voter = ? COLLATE NOCASE"] = [filters.judge]
    if filters.category:
        conditions["category = ? COLLATE NOCASE"] = [filters.category]
    if filters.models:
        marks = ", ".join("?" * len(filters.models))
        either_side = f"(model_a COLLATE NOCASE IN ({marks}) OR model_b COLLATE NOCASE IN ({marks}))"
        conditions[either_side] = [*filters.models, *filters.models]
    return " AND ".join(conditions) or "TRUE", [value for values in conditions.values() for value in values]
