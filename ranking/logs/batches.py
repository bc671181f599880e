"""Gives a vote log's rows a batch at a time."""

from collections.abc import Iterable, Iterator

import pandas as pd

from ranking.logs.votelog import VoteLog

_BATCH_ROWS = 20_000


def read_in_batches(log: VoteLog, columns: Iterable[str]) -> Iterator[pd.DataFrame]:
    """Consecutive slices of the log's table, with these columns too where the sources have them."""
    table = log.load(*columns).table
    for start in range(0, len(table), _BATCH_ROWS):
        yield table.iloc[start : start + _BATCH_ROWS]
