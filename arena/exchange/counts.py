"""Gives each vote a row of its own, for the layouts that have no `count` and no `excluded`."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arena.errors import SetupError
from arena.exchange.batches import contents
from arena.store.log_batches import BATCH_CHARS, BATCH_ROWS
from arena.store.logs import Copies

_GIGABYTE = 10**9
_MOST_GIGABYTES = 5  # of copies
_ROW_BYTES = 200  # that a row takes beside its cells, as the keys of JSON Lines do


def check_size(copies: Copies, layout: str) -> None:
    """Raises `SetupError` if the copies would be too large to be of any use."""
    gigabytes = (copies.rows * _ROW_BYTES + copies.bytes) / _GIGABYTE
    if gigabytes > _MOST_GIGABYTES:
        raise SetupError(
            f"--layout {layout} has a row for each vote, so imported counts would add {copies.rows:,} repeated rows, "
            f"or about {gigabytes:,.1f} GB uncompressed. The limit is {_MOST_GIGABYTES} GB. "
            "Use --layout arena, which keeps `count`, or choose fewer votes with --model, --since or --until."
        )


def counted(batch: pa.RecordBatch, winners: Sequence[str]) -> pa.RecordBatch:
    """The rows that are not excluded, and have one of these winners."""
    has_winner = pc.is_in(batch["winner"], pa.array(winners))
    return batch.filter(pc.and_(has_winner, batch["excluded"].is_null()))


def repeated(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    """Each row as many times as its `count` says, in batches that stay bounded in number and in text."""
    counts = batch["count"].to_numpy()
    ends = np.cumsum(counts)
    total = int(counts.sum())
    width = sum(map(_longest_text, batch.filter(counts > 1).columns))
    step = min(BATCH_ROWS, 1 + BATCH_CHARS // max(width, 1))
    for start in range(0, total, step):
        votes = np.arange(start, min(start + step, total))
        yield batch.take(np.searchsorted(ends, votes, side="right"))


def _longest_text(column: pa.Array) -> int:
    """The most bytes of text in one of its cells."""
    if pa.types.is_list(column.type):
        column = pc.binary_join(contents(column), "")
    if not pa.types.is_string(column.type):
        return 0
    return pc.max(pc.binary_length(column)).as_py() or 0
