"""A vote log, read from any number of sources."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from ranking.errors import InputError
from ranking.logs.columns import ORIGINS, origin, read_columns
from ranking.logs.database import is_database
from ranking.logs.files import Source, read_table
from ranking.logs.judges import by_judge
from ranking.logs.layouts import LAYOUTS, recognise
from ranking.logs.table import MissingColumnError, Table, key
from ranking.logs.values import Fault, label, labels
from ranking.logs.verdicts import blank_labels, read_verdicts
from ranking.methods.comparisons import Bools

USUAL = ("voter", "source")
_VERDICT_COLUMNS = ("count", "excluded", "anony", "dedup_tag")
NAMEABLE = ("model_a", "model_b", "winner", *(name for name in ORIGINS if name not in {"anony", "dedup_tag"}))


@dataclass(frozen=True, eq=False)
class Request:
    sources: tuple[Source, ...]
    names: Mapping[str, str] = field(default_factory=dict)  # our name for a column, and the log's own
    skip_invalid: bool = False
    optional: frozenset[str] = frozenset(USUAL)  # the optional columns to load
    view: str = "vote_log"  # of a database
    judge: str | None = None  # keep only this judge's verdicts
    versions: Mapping[Path, tuple[int, int]] = field(default_factory=dict)  # of the files, once read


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
        if unknown := set(columns) - set(NAMEABLE):
            raise InputError(f'A vote log has no column "{min(unknown)}". It can have: {", ".join(NAMEABLE)}.')
        optional = self._request.optional | {
            name for name in columns if name in ORIGINS and name not in _VERDICT_COLUMNS
        }
        if optional == self._request.optional:
            return self
        for path, version in _versions(self._request.sources).items():
            if version != self._request.versions.get(path):
                raise InputError(f"{path} has changed since it was read. Read it again.")
        return read(replace(self._request, optional=optional))


def read_votes(
    source: Source | Sequence[Source], *, columns: Mapping[str, str] | None = None, skip_invalid: bool = False
) -> VoteLog:
    """Reads a file, an arena's database, a DataFrame, or a list of those.

    `columns` maps our names to the log's own, as in `{"model_a": "first"}`. A row that cannot be read raises
    `InputError`, or with `skip_invalid` is left out and counted.
    """
    return read(request_for(source, columns, skip_invalid))


def request_for(
    source: Source | Sequence[Source],
    columns: Mapping[str, str] | None = None,
    skip_invalid: bool = False,
    optional: Iterable[str] = USUAL,
) -> Request:
    sources = (source,) if isinstance(source, str | PathLike | pd.DataFrame) else tuple(source)
    if not sources:
        raise InputError("There is no vote log to read.")
    if not all(isinstance(own, str | PathLike | pd.DataFrame) for own in sources):
        raise InputError(
            "Votes must be a path, a DataFrame or a list of those. For records, use pd.DataFrame(records)."
        )
    sources = tuple(own.copy(deep=False) if isinstance(own, pd.DataFrame) else own for own in sources)  # copy on write
    for path, copies in Counter(Path(s).resolve() for s in sources if not isinstance(s, pd.DataFrame)).items():
        if copies > 1:
            raise InputError(f"{path.name} is given {copies} times, which would count its votes {copies} times.")
    names = {key(ours): key(theirs) for ours, theirs in (columns or {}).items()}
    if unknown := set(names) - set(NAMEABLE):
        raise InputError(f'--column cannot name "{min(unknown)}". It can name: {", ".join(NAMEABLE)}.')
    return Request(sources, names, skip_invalid, frozenset(optional))


def as_log(votes: VoteLog | Source | Sequence[Source], optional: Collection[str]) -> VoteLog:
    """A log with these optional columns, reading the sources no more often than it must."""
    return votes.load(*optional) if isinstance(votes, VoteLog) else read(request_for(votes, optional=optional))


def read(request: Request) -> VoteLog:
    table = _stacked([_read_source(source, request) for source in request.sources])
    table["model_a"], table["model_b"], warnings = _one_spelling(table)
    if "source" in table and (table["source"] == "simulated").any():
        warnings.append("These votes are simulated.")
    if "source" in table and (table["source"] == "model-labelled").any():
        warnings.append("These verdicts are model-labelled: they are a judge's, not people's.")
    if "time" in table and (table["time"] < pd.Timestamp("1990", tz="UTC")).any():
        warnings.append(
            "Some times are before 1990. If that column is not when votes were cast, pass --column time=NAME."
        )
    if request.judge is not None and not table.empty:
        table = by_judge(table, request.judge)
    return VoteLog(table, tuple(warnings), replace(request, versions=_versions(request.sources)))


def _versions(sources: Iterable[Source]) -> dict[Path, tuple[int, int]]:
    """Of the files, other than a database: that is expected to grow."""
    paths = [Path(source) for source in sources if not isinstance(source, pd.DataFrame)]
    return {p: (p.stat().st_size, p.stat().st_mtime_ns) for p in paths if p.is_file() and not is_database(p)}


def with_reasons(excluded: pd.Categorical, reasons: Mapping[str, Bools]) -> pd.Categorical:
    """A vote keeps the first reason found for leaving it out."""
    for reason, rows in reasons.items():
        if rows.any():
            excluded = excluded.copy() if reason in excluded.categories else excluded.add_categories([reason])
            excluded[rows & excluded.isna()] = reason
    return excluded


def _read_source(source: Source, request: Request) -> pd.DataFrame:
    wanted = [*_VERDICT_COLUMNS, *sorted(request.optional)]

    def renamed(keys: Collection[str]) -> dict[str, str]:
        """The log's key behind each of the keys that it has once the user's names are applied."""
        if missing := [theirs for theirs in request.names.values() if theirs not in keys]:
            fault = f'there is no column "{missing[0]}" among: {", ".join(list(keys)[:20])}.'
            raise MissingColumnError(fault, len(request.names) - len(missing))
        return {own: own for own in keys if own not in request.names.values()} | dict(request.names)

    def chosen(keys: Collection[str]) -> dict[str, str]:
        known = renamed(keys)
        layout = recognise(known)
        names = [*layout.required, *layout.optional, *(origin(name, known) for name in wanted)]
        return {name: known[name] for name in names if name is not None and name in known}

    candidates = {*request.names.values(), *(own for name in wanted for own in ORIGINS[name])}
    candidates.update(name for layout in LAYOUTS for name in layout.required + layout.optional)
    table = read_table(source, lambda keys: list(dict.fromkeys(chosen(keys).values())), candidates, request.view)
    frame = pd.DataFrame({name: table.frame[own] for name, own in chosen(table.keys).items()}, copy=False)
    layout = recognise(frame.columns)
    frame, faults = layout.reshape(without_filler(frame, [chosen(table.keys)[name] for name in layout.required]))
    origins, frame = frame.index, frame.reset_index(drop=True)

    columns, reasons, verdict_faults = read_verdicts(frame)
    for name, values, own_faults in read_columns(frame, sorted(request.optional)):
        columns[name] = values
        faults += own_faults
    invalid = invalid_rows(table, origins, [*faults, *verdict_faults], request.skip_invalid)
    columns["excluded"] = with_reasons(columns["excluded"], {"invalid": invalid, **reasons})
    if not layout.has_sides:
        columns["sideless"] = np.ones(len(frame))
    votes = pd.DataFrame(columns, copy=False)
    if table.broken:
        votes = _stacked(
            [votes, pd.DataFrame({"count": [float(len(table.broken))], "excluded": labels(pd.Series(["invalid"]))})]
        )
    return votes


def without_filler(frame: pd.DataFrame, header: Sequence[str]) -> pd.DataFrame:
    """Drops blank rows, and the header where joining two files repeated it."""
    first = frame.iloc[:, 0]
    if first.dtype == object and not isinstance(next(iter(first.dropna()), ""), str):
        return frame
    cells = labels(first)
    suspect = cells.isna() | cells.isin([text for text in cells.categories if key(text) == header[0]])
    if not suspect.any():
        return frame
    rows = frame[suspect].astype(object).map(label)
    filler = (rows == "").all(axis=1) | (rows.iloc[:, : len(header)].map(key) == list(header)).all(axis=1)
    return frame.drop(rows.index[filler])


def invalid_rows(table: Table, origins: "pd.Index[Any]", faults: list[Fault], skip: bool | None) -> Bools:
    """Raises at the first, unless they are to be skipped. `skip` is None where that is not on offer."""
    invalid: Bools = np.logical_or.reduce([fault.rows for fault in faults])
    if skip or not (invalid.any() or table.broken):
        return invalid
    if table.broken:
        found = table.broken[0]
    else:
        row = int(invalid.argmax())
        fault = next(fault for fault in faults if fault.rows[row])
        value = label(fault.values.iloc[row]).replace("\n", "\\n")
        found = f'{table.place(origins[row])}: {fault.column} "{value[:80]}" {fault.problem}'
    others = int(invalid.sum()) + len(table.broken) - 1
    advice = f"Fix it and {others:,} more" if others else "Fix the row"
    raise InputError(f"{table.name}, {found}. {advice}{'' if skip is None else ', or pass --skip-invalid'}.")


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    if len(frames) == 1:
        return frames[0]
    kinds = {name: frame[name].dtype for frame in frames for name in frame.columns}
    labelled = [name for name, kind in kinds.items() if isinstance(kind, pd.CategoricalDtype)]
    table = pd.concat([frame.drop(columns=labelled, errors="ignore") for frame in frames], ignore_index=True)
    for name in labelled:
        table[name] = union_categoricals(
            [pd.Categorical(f[name]) if name in f else blank_labels(len(f)) for f in frames]
        )
    return table[list(kinds)]


def _one_spelling(table: pd.DataFrame) -> tuple[pd.Categorical, pd.Categorical, list[str]]:
    """Both sides over one sorted list of models. Names that differ only in case take their commonest spelling."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for side in ("model_a", "model_b"):
        for name, rows in table[side].value_counts().items():
            spellings[str(name).casefold()][str(name)] += rows
    chosen = {folded: max(sorted(counts), key=counts.__getitem__) for folded, counts in spellings.items()}
    models = pd.Index(sorted(chosen.values()), dtype="str")
    a, b = (
        pd.Categorical.from_codes(
            np.append(models.get_indexer(pd.Index([chosen[name.casefold()] for name in side.categories])), -1).astype(
                np.int32
            )[side.codes],
            models,
        )
        for side in (pd.Categorical(table["model_a"]), pd.Categorical(table["model_b"]))
    )
    warnings = [
        f"{' and '.join(sorted(counts))} differ only in letter case, and are counted as {chosen[folded]}."
        for folded, counts in sorted(spellings.items())
        if len(counts) > 1
    ]
    return a, b, warnings
