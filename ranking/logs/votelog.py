"""A vote log, read from any number of sources."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from ranking.errors import InputError
from ranking.logs.columns import ORIGINS
from ranking.logs.database import is_database
from ranking.logs.files import Source
from ranking.logs.judges import by_judge
from ranking.logs.request import NAMEABLE, FileVersion, Request, paths_among, request_for
from ranking.logs.sources import read_sources
from ranking.logs.spelling import with_one_spelling
from ranking.logs.verdicts import VERDICT_COLUMNS


@dataclass(frozen=True, eq=False)
class VoteLog:
    """Votes in the columns of docs/formats.md, one row a vote or a count of equal votes.

    `table` holds the required columns, `count`, `excluded`, `voter` and `source`. `load` brings in others.
    """

    table: pd.DataFrame = field(repr=False)
    warnings: tuple[str, ...]
    _request: Request = field(repr=False)

    def __len__(self) -> int:
        """The number of votes, whether they count or not."""
        return int(self.table["count"].sum())

    def load(self, *columns: str) -> "VoteLog":
        """The log with these columns too, where the sources have them. It reads the sources again."""
        unknown = set(columns) - set(NAMEABLE)
        if unknown:
            raise InputError(f'A vote log has no column "{min(unknown)}". It can have: {", ".join(NAMEABLE)}.')
        optional = {name for name in columns if name in ORIGINS and name not in VERDICT_COLUMNS}
        if optional <= self._request.optional:
            return self
        for path, version in _versions(self._request.sources).items():
            if version != self._request.versions.get(path):
                raise InputError(f"{path} has changed since it was read. Read it again.")
        return read(replace(self._request, optional=self._request.optional | optional))


def read_votes(
    source: Source | Sequence[Source], *, columns: Mapping[str, str] | None = None, skip_invalid: bool = False
) -> VoteLog:
    """Reads a file, an arena's database, a DataFrame, or a list of those.

    `columns` maps our names to the log's own, as in `{"model_a": "first"}`. A row that cannot be read raises
    `InputError`, or with `skip_invalid` is left out and counted.
    """
    return read(request_for(source, columns, skip_invalid))


def as_log(votes: VoteLog | Source | Sequence[Source], optional: Collection[str]) -> VoteLog:
    """A log with these optional columns, reading the sources no more often than it must."""
    if isinstance(votes, VoteLog):
        return votes.load(*optional)
    return read(request_for(votes, optional=optional))


def read(request: Request) -> VoteLog:
    """Reads the request's sources into one log."""
    table, warnings = with_one_spelling(read_sources(request))
    warnings += _caveats(table)
    if request.judge is not None and not table.empty:
        table = by_judge(table, request.judge)
    return VoteLog(table, tuple(warnings), replace(request, versions=_versions(request.sources)))


def _caveats(table: pd.DataFrame) -> list[str]:
    """Warnings that the votes may not be what they are taken for."""
    caveats = []
    if "source" in table and (table["source"] == "simulated").any():
        caveats.append("These votes are simulated.")
    if "source" in table and (table["source"] == "model-labelled").any():
        caveats.append("These verdicts are model-labelled: they are a judge's, not people's.")
    if "time" in table and (table["time"] < pd.Timestamp("1990", tz="UTC")).any():
        caveats.append(
            "Some times are before 1990. If that column is not when votes were cast, pass --column time=NAME."
        )
    return caveats


def _versions(sources: Iterable[Source]) -> dict[Path, FileVersion]:
    """The version of each file among the sources, other than a database: that is expected to grow."""
    versions = {}
    for path in paths_among(sources):
        if path.is_file() and not is_database(path):
            status = path.stat()
            versions[path] = FileVersion(status.st_size, status.st_mtime_ns)
    return versions
