"""Reads a log's further columns a batch at a time, for a log whose text would not fit in memory."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import pandas as pd

from ranking.logs.sources import SourceReader
from ranking.logs.verdicts import with_reasons
from ranking.logs.votelog import VoteLog, caveats, check_unchanged, optional_among

_BATCH_ROWS = 20_000
_SETTLED = ["model_a", "model_b", "winner"]  # on the whole log, where one batch could be read another way


class Batches:
    """Consecutive slices of `log.load(*columns).table`. One may lack a column that others have.

    A row that cannot be read raises `InputError` after some have come. Once all have, `reading` and `warnings` are
    those that the loaded log would have.
    """

    def __init__(self, log: VoteLog, columns: Iterable[str]) -> None:
        self._log = log
        optional = log._request.optional - {"prompt_digest"} | optional_among(columns)
        self._request = replace(log._request, optional=optional, part_rows=_BATCH_ROWS)
        self.reading: list[str] = []
        self.warnings = list(log.warnings)

    def __iter__(self) -> Iterator[pd.DataFrame]:
        start = 0
        for source, first_reading in zip(self._request.sources, self._log._readings, strict=True):
            reader = SourceReader(source, self._request)
            end = start + first_reading.rows
            totals = replace(first_reading, votes=0, left_out={})
            for part in reader.parts():
                check_unchanged(self._request)
                batch = self._settled(part.iloc[: end - start], start)  # a live database may have grown since
                totals = totals.with_votes_of(batch)
                self.warnings += [caveat for caveat in caveats(batch) if caveat not in self.warnings]
                start += len(batch)
                yield batch
            self.reading.append(str(replace(reader.reading(), votes=totals.votes, left_out=totals.left_out)))

    def _settled(self, part: pd.DataFrame, start: int) -> pd.DataFrame:
        """The part with what only the whole log could tell, at its place in that log."""
        known = self._log.table.iloc[start : start + len(part)]
        repeated = (known["excluded"] == "repeated").to_numpy()
        excluded = with_reasons(pd.Categorical(part["excluded"]), {"repeated": repeated})
        return part.set_axis(known.index).assign(**known[_SETTLED], excluded=excluded)
