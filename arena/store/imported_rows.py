"""Reads what it takes to recognise imported rows, as arrays of a few bytes a row."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.store.connection import Connection

Digests: TypeAlias = NDArray[np.int64]
Traces: TypeAlias = NDArray[Any]
"""Each row's `digest`, and what it can be known by once that has changed: `battle`, `time`, `a`, `b` and `winner`.

The time is in days since 1970, or NaN. The id and the names are hashed, and mean nothing outside this process.
"""

NO_BATTLE = 0
_TRACE = np.dtype([("digest", "i8"), ("battle", "i8"), ("time", "f8"), ("a", "u4"), ("b", "u4"), ("winner", "u1")])
_TRACED = """
    digest, battle_id, julianday(time) - 2440587.5,  -- the Julian day on which 1970 began
    model_a, model_b,
    CASE winner WHEN 'model_a' THEN 1 WHEN 'model_b' THEN 2 WHEN 'tie' THEN 3 WHEN 'both_bad' THEN 4 ELSE 0 END
"""
_FOUR_BYTES = 0xFFFFFFFF
_ITS_PARTS = "(SELECT id FROM import_parts WHERE import_id = ?)"


class ImportedRows:
    """Imports are named by their numbers, and their rows come in the order of their files."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def digests(self, numbers: Iterable[int]) -> Digests:
        digests = (digest for number in numbers for (digest,) in self._select("digest", number))
        return np.fromiter(digests, np.int64)

    def traces(self, number: int) -> Traces:
        return np.fromiter(map(_trace, self._select(_TRACED, number)), _TRACE)

    def _select(self, columns: str, number: int) -> Iterator[tuple[Any, ...]]:
        """It goes through the table from the import's first row to its last, since the index is in another order."""
        ends = f"SELECT min(id), max(id) FROM imported_votes WHERE part IN {_ITS_PARTS}"
        query = f"SELECT {columns} FROM imported_votes WHERE id BETWEEN ? AND ? AND +part IN {_ITS_PARTS} ORDER BY id"
        with self._connection.reading() as db:
            first_id, last_id = db.execute(ends, [number]).fetchone()
            yield from db.execute(query, [first_id, last_id, number])


def _trace(row: tuple[Any, ...]) -> tuple[Any, ...]:
    digest, battle_id, time, model_a, model_b, winner = row
    battle = NO_BATTLE if battle_id is None else hash(battle_id)
    return digest, battle, time, hash(model_a) & _FOUR_BYTES, hash(model_b) & _FOUR_BYTES, winner
