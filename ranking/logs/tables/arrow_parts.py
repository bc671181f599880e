"""Gathers the batches that Arrow reads into parts of a bounded size."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd
import pyarrow as pa

from ranking.logs.tables.table import PART_BYTES


def arrow_parts(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, most_rows: int
) -> Iterator[tuple[pa.Table, bool]]:
    """Each part, and whether it is the last. There is at least one, and the last comes once every batch is read."""
    gathered: list[pa.RecordBatch] = []
    rows = 0
    size = 0
    for batch in batches:
        for start in range(0, len(batch), most_rows):
            piece = batch.slice(start, most_rows)
            if rows + len(piece) > most_rows or size >= PART_BYTES:
                yield pa.Table.from_batches(gathered, schema), False
                gathered = []
                rows = 0
                size = 0
            gathered.append(piece)
            rows += len(piece)
            size += piece.nbytes
    yield pa.Table.from_batches(gathered, schema), True


def as_frame(part: pa.Table, keys: Sequence[str], first_row: int) -> pd.DataFrame:
    """The part under these keys, with its rows numbered from `first_row`."""
    frame: pd.DataFrame = part.rename_columns(keys).to_pandas(ignore_metadata=True, split_blocks=True)
    return frame.set_axis(pd.RangeIndex(first_row, first_row + len(frame)))
