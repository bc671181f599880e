"""Finds the battles that are still to be labelled, and stores their labels in transactions too short to be noticed."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from arena.errors import SetupError
from arena.records import STUDYS_OWN, Labels, Vectors, excerpt
from arena.store.connection import Connection
from arena.store.rows import (
    FIRST_IMPORTED_PROMPT,
    LIVE_IMPORTED,
    as_blob,
    first,
    from_blob,
    mark_the_board_stale,
    vote_ids_of,
)

_BATCH = 128
_KEY_BYTES = 8

_OWN = f"""
    SELECT
        id, id AS number, battle_id, battle_id AS identity, model_a, model_b,
        category_by IS '{STUDYS_OWN}' AS was_given_a_category, FALSE AS was_given_a_language,
        (SELECT prompt FROM turns WHERE battle = id AND turn = 1) AS opening
    FROM battles
"""
_IMPORTED = f"""
    SELECT
        id, -id AS number, battle_id, digest AS identity, model_a, model_b,
        category IS NOT NULL AS was_given_a_category, language IS NOT NULL AS was_given_a_language,
        {FIRST_IMPORTED_PROMPT} AS opening
    FROM {LIVE_IMPORTED}
"""
_WITH_LABELS = "LEFT JOIN labels ON labelled = number"
_KEEPS_CATEGORY = "(was_given_a_category AND new_category IS NULL)"
_KEEPS_LANGUAGE = "(was_given_a_language AND new_language IS NULL)"
_IS_DUE = f"""
    CASE
        WHEN labelled IS NULL THEN trim(opening, char(9, 10, 13, 32)) != ''
        WHEN :overwrite AND ({_KEEPS_CATEGORY} OR {_KEEPS_LANGUAGE}) THEN TRUE
        ELSE :outdated AND (classifier, identifier) != (:classifier, :identifier)
    END
"""
# The number of a row that has been erased can go to another.
_STILL_THERE = """
    SELECT 1 FROM battles WHERE id = :number AND battle_id = :identity
    UNION ALL
    SELECT 1 FROM imported_votes WHERE id = -:number AND digest = :identity
"""
_SAVE = """
    INSERT INTO labels VALUES (:number, :prompt_key, :category, :language, :category_by, :language_by, NULL)
    ON CONFLICT DO UPDATE SET
        new_category = :category, new_language = :language, classifier = :category_by, identifier = :language_by
"""
_RELABEL_VERDICTS = """
    UPDATE judgements SET category = coalesce(:category, category), language = coalesce(:language, language)
    WHERE (battle_id, model_a, model_b) = (:battle_id, :model_a, :model_b)
"""
_CORRECT = """
    INSERT INTO corrections VALUES (:battle_id, :category, :language)
    ON CONFLICT DO UPDATE SET
        corrected_category = coalesce(:category, corrected_category),
        corrected_language = coalesce(:language, corrected_language)
"""


@dataclass(frozen=True, kw_only=True)
class Scope:
    """Which battles a pass labels, beside those that none has."""

    classifier: str
    identifier: str
    outdated: bool  # those that another classifier or identifier labelled
    overwrite: bool  # those with a label from an import or a study's file


@dataclass(frozen=True, kw_only=True)
class Due:
    """A battle that is to be labelled."""

    number: int  # as a `vote_id`
    identity: str | int
    battle_id: str | None
    models: tuple[str, str]
    prompt: str  # an excerpt of the first
    meaning: Vectors | None  # if an earlier pass stored it
    keeps_category: bool
    keeps_language: bool


class BattleLabels:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def count_due(self, scope: Scope) -> int:
        return self._count(_IS_DUE, vars(scope))

    def count_kept(self) -> int:
        """The labelled battles that keep a category or language from an import or a study's file."""
        return self._count(f"labelled IS NOT NULL AND ({_KEEPS_CATEGORY} OR {_KEEPS_LANGUAGE})", {})

    def due(self, scope: Scope) -> Iterator[list[Due]]:
        """In batches, between which nothing is held."""
        for source in (_OWN, _IMPORTED):
            after = 0
            while batch := self._due_after(source, scope, after):
                yield batch
                after = abs(batch[-1].number)

    def save(self, battles: Sequence[Due], labels: Sequence[Labels], meanings: Sequence[Vectors | None]) -> None:
        """Leaves out any battle that has been erased meanwhile. One without a meaning can be in no topic."""
        with self._connection.writing_one_of_many() as db:
            for battle, own, meaning in zip(battles, labels, meanings, strict=True):
                if first(db, _STILL_THERE, {"number": battle.number, "identity": battle.identity}):
                    _save(db, battle, own, meaning)
            mark_the_board_stale(db)

    def correct(self, battle_id: str, category: str | None, language: str | None) -> int:
        """Stores a maintainer's labels. Returns how many rows have that id, as imported ones can."""
        with self._connection.reading() as db:  # it takes a scan, which no vote should wait for
            rows = len(vote_ids_of(db, battle_id))
        with self._connection.writing() as db:
            db.execute(_CORRECT, {"battle_id": battle_id, "category": category, "language": language})
            mark_the_board_stale(db)
        return rows

    def uncorrect(self, battle_id: str) -> None:
        with self._connection.writing() as db:
            if not db.execute("DELETE FROM corrections WHERE battle_id = ?", [battle_id]).rowcount:
                raise SetupError("No maintainer has labelled that battle.")
            mark_the_board_stale(db)

    def has_any(self) -> bool:
        with self._connection.reading() as db:
            return bool(first(db, "SELECT 1 FROM labels LIMIT 1"))

    def categories_given(self) -> set[str]:
        """Those that passes have given."""
        with self._connection.reading() as db:
            rows = db.execute("SELECT DISTINCT new_category FROM labels WHERE new_category IS NOT NULL")
            return {name for (name,) in rows}

    def activity(self) -> tuple[int, ...]:
        """Changes with each new battle, vote, import, ruling and erasure."""
        with self._connection.reading() as db:
            return tuple(db.execute("SELECT revision, (SELECT max(id) FROM battles) FROM changes").fetchone())

    def _count(self, condition: str, values: dict[str, Any]) -> int:
        with self._connection.reading() as db:
            queries = [f"SELECT count(*) FROM ({each}) {_WITH_LABELS} WHERE {condition}" for each in (_OWN, _IMPORTED)]
            return sum(first(db, query, values) for query in queries)

    def _due_after(self, source: str, scope: Scope, after: int) -> list[Due]:
        query = f"""
            SELECT
                number, identity, battle_id, model_a, model_b, opening, vector,
                {_KEEPS_CATEGORY} AND NOT :overwrite AS keeps_category,
                {_KEEPS_LANGUAGE} AND NOT :overwrite AS keeps_language
            FROM ({source}) {_WITH_LABELS} LEFT JOIN meanings USING (labelled)
            WHERE id > :after AND {_IS_DUE} ORDER BY id LIMIT {_BATCH}
        """
        with self._connection.reading() as db:
            return list(map(_as_due, db.query(query, vars(scope) | {"after": after})))


def _as_due(row: dict[str, Any]) -> Due:
    return Due(
        number=row["number"],
        identity=row["identity"],
        battle_id=row["battle_id"],
        models=(row["model_a"], row["model_b"]),
        prompt=excerpt(row["opening"]),
        meaning=from_blob(row["vector"]) if row["vector"] else None,
        keeps_category=bool(row["keeps_category"]),
        keeps_language=bool(row["keeps_language"]),
    )


def _save(db: Database, battle: Due, labels: Labels, meaning: Vectors | None) -> None:
    model_a, model_b = battle.models
    row = vars(labels) | {
        "number": battle.number,
        "battle_id": battle.battle_id,
        "model_a": model_a,
        "model_b": model_b,
        "prompt_key": _prompt_key(battle.prompt),
        "category": None if battle.keeps_category else labels.category,
        "language": None if battle.keeps_language else labels.language,
    }
    db.execute(_SAVE, row)
    if meaning is not None:
        db.execute("INSERT INTO meanings VALUES (?, ?) ON CONFLICT DO NOTHING", [battle.number, as_blob(meaning)])
    db.execute(_RELABEL_VERDICTS, row)


def _prompt_key(prompt: str) -> int:
    digest = hashlib.sha256(" ".join(prompt.casefold().split()).encode()).digest()
    return int.from_bytes(digest[:_KEY_BYTES], signed=True)
