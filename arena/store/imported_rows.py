"""Reads what it takes to recognise an import's rows, as arrays of a few bytes a row."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.store.connection import Connection

Keys: TypeAlias = NDArray[Any]
"""Each row's `id` and `digest`."""

Traces: TypeAlias = NDArray[Any]
"""What a row can be known by once it has changed: `battle`, `time`, `model_a`, `model_b` and `winner`, with its `id`.

The time is in days since 1970, or NaN. Text is hashed, so it means nothing outside this process.
"""

NO_BATTLE = 0
_KEYS = np.dtype([("id", "i8"), ("digest", "i8")])
_TRACES = np.dtype(
    [("id", "i8"), ("battle", "i8"), ("time", "f8"), ("model_a", "u4"), ("model_b", "u4"), ("winner", "u4")]
)
_TRACED = "id, battle_id, julianday(time) - 2440587.5, model_a, model_b, winner"  # that Julian day began 1970
_FOUR_BYTES = 0xFFFFFFFF
_ITS_PARTS = "(SELECT id FROM import_parts WHERE import_id = ?)"


class ImportedRows:
    """Each method takes an import's number, and gives its rows in the order of their file."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def keys(self, number: int) -> Keys:
        with self._selecting("id, digest", number) as rows:
            return np.fromiter(rows, _KEYS)

    def traces(self, number: int) -> Traces:
        with self._selecting(_TRACED, number) as rows:
            return np.fromiter(map(_trace, rows), _TRACES)

    @contextmanager
    def _selecting(self, columns: str, number: int) -> Iterator[Iterator[tuple[Any, ...]]]:
        """It goes through the table from the import's first row to its last, since the index is in another order."""
        ends = f"SELECT min(id), max(id) FROM imported_votes WHERE part IN {_ITS_PARTS}"
        query = f"SELECT {columns} FROM imported_votes WHERE id BETWEEN ? AND ? AND +part IN {_ITS_PARTS} ORDER BY id"
        with self._connection.reading() as db:
            first_id, last_id = db.execute(ends, [number]).fetchone()
            yield db.execute(query, [first_id, last_id, number])


def _trace(row: tuple[Any, ...]) -> tuple[Any, ...]:
    row_id, battle_id, time, model_a, model_b, winner = row
    battle = NO_BATTLE if battle_id is None else hash(battle_id)
    return row_id, battle, time, hash(model_a) & _FOUR_BYTES, hash(model_b) & _FOUR_BYTES, hash(winner) & _FOUR_BYTES
