"""Reads a log's further columns a batch at a time, for a log whose text would not fit in memory."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import pandas as pd

from ranking.logs.sources import SourceReader
from ranking.logs.verdicts import with_reasons
from ranking.logs.votelog import VoteLog, check_unchanged, optional_among

_BATCH_ROWS = 20_000
_SETTLED = ["model_a", "model_b", "winner"]  # on the whole log, where one batch could be read another way


def read_in_batches(log: VoteLog, columns: Iterable[str]) -> Iterator[pd.DataFrame]:
    """Consecutive slices of `log.load(*columns).table`. One may lack a column that others have.

    A row that cannot be read raises `InputError` after some have come.
    """
    request = replace(log._request, optional=log._request.optional | optional_among(columns), part_rows=_BATCH_ROWS)
    start = 0
    for source in request.sources:
        for batch in SourceReader(source, request).parts():
            check_unchanged(log._request)
            known = log.table.iloc[start : start + len(batch)]
            known = known.reset_index(drop=True)
            if len(known) < len(batch):  # a live database has grown since
                batch = batch.iloc[: len(known)]
            repeated = (known["excluded"] == "repeated").to_numpy()
            excluded = with_reasons(pd.Categorical(batch["excluded"]), {"repeated": repeated})
            yield batch.assign(**known[_SETTLED], excluded=excluded).set_axis(batch.index + start)
            start += len(batch)
