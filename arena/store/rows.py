"""What the queries share."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
from sqlite_utils import Database

from arena.records import SIDES, Vectors
from ranking.toolkit import count_style

IMPORTED_BY_VOTER = "part IN (SELECT id FROM import_parts) AND voter = ?1"
"""Picks a voter's rows of `imported_votes`, whether readers see them or not. The index needs the parts named."""

LIVE_IMPORTED = "imported_votes WHERE +part IN (SELECT id FROM live_parts)"
"""The imported rows that readers see, to follow FROM."""

ABANDON = "UPDATE battles SET state = 'abandoned', updated = ? WHERE state IN ('answering', 'ready')"
"""Abandons the open battles, or with a further condition, some of them."""

NOT_SET_ASIDE = "coalesce(battle_id, '') NOT IN (SELECT battle_id FROM battles_set_aside)"
"""Picks the rows of any log whose battles a maintainer has not set aside."""

FIRST_IMPORTED_PROMPT = """
    coalesce(
        (
            SELECT json_extract(value, '$.content') FROM json_each(conversation_a)
            WHERE json_extract(value, '$.role') = 'user'
        ),
        prompt
    )
"""
"""What opened an imported battle. Without a conversation, all its prompts are one text."""

_STORED_FLOAT = "<f2"


def stamp(time: datetime) -> str:
    """A time as it is stored."""
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def insert(db: Database, table: str, row: Mapping[str, Any], on_conflict: str = "") -> int | None:
    """Adds a row, and returns its id. It is twice as fast as `Table.insert`, which inspects the schema every time."""
    marks = ", ".join("?" * len(row))
    statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks}) {on_conflict}"
    return db.execute(statement, list(row.values())).lastrowid


def first(db: Database, query: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> Any:
    """The first value that a query gives, or None."""
    rows = db.execute(query, parameters).fetchall()
    return rows[0][0] if rows else None


def mark_the_board_stale(db: Database) -> None:
    db.execute("UPDATE changes SET revision = revision + 1")


def as_blob(vector: Vectors) -> bytes:
    return vector.astype(_STORED_FLOAT).tobytes()


def from_blob(blob: bytes) -> Vectors:
    return np.frombuffer(blob, _STORED_FLOAT).astype(np.float32)


def own_battle(db: Database, voter: str, battle_id: str) -> int | None:
    """The number of a battle's row, if it is this voter's."""
    number: int | None = first(db, "SELECT id FROM battles WHERE voter = ? AND battle_id = ?", [voter, battle_id])
    return number


def style_columns(answers: Sequence[str]) -> dict[str, int]:
    """The style counts of A's and B's answers."""
    return {
        f"{feature}_{side}": count
        for side, answer in zip(SIDES, answers, strict=True)
        for feature, count in count_style(answer).items()
    }


def vote_ids_of(db: Database, battle_id: str) -> list[int]:
    """The `vote_id` that a battle has or would have, or those of the imported rows with its id. It takes a scan."""
    query = f"SELECT id FROM battles WHERE battle_id = ?1 UNION ALL SELECT -id FROM {LIVE_IMPORTED} AND battle_id = ?1"
    return [vote_id for (vote_id,) in db.execute(query, [battle_id])]
