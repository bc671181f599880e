"""Turns each source of votes into rows in our columns, and stacks them in one table."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from ranking.logs.columns import ORIGINS, origin, read_columns
from ranking.logs.files import Source, read_table
from ranking.logs.layouts import LAYOUTS, recognise
from ranking.logs.request import Request
from ranking.logs.rows import invalid_rows, without_filler
from ranking.logs.table import MissingColumnError, Table, listed_keys
from ranking.logs.values import blank_labels, labels
from ranking.logs.verdicts import VERDICT_COLUMNS, read_verdicts, with_reasons


def read_sources(request: Request) -> pd.DataFrame:
    """The votes of all the request's sources, in order, with the models' names as each source spells them."""
    return _stacked([_read_source(source, request) for source in request.sources])


def _read_source(source: Source, request: Request) -> pd.DataFrame:
    table = _load(source, request)
    own_keys = _keys_to_load(table.keys, request)
    frame = pd.DataFrame({name: table.frame[own] for name, own in own_keys.items()}, copy=False)
    layout = recognise(frame.columns)
    frame = without_filler(frame, header=[own_keys[name] for name in layout.required])
    frame, layout_faults = layout.reshape(frame)
    file_rows = frame.index
    frame = frame.reset_index(drop=True)

    columns, reasons, verdict_faults = read_verdicts(frame)
    optional_columns, optional_faults = read_columns(frame, sorted(request.optional))
    columns |= optional_columns
    faults = [*layout_faults, *optional_faults, *verdict_faults]
    invalid = invalid_rows(table, file_rows, faults, skip=request.skip_invalid)
    columns["excluded"] = with_reasons(columns["excluded"], {"invalid": invalid, **reasons})
    if not layout.has_sides:
        columns["sideless"] = np.ones(len(frame))
    votes = pd.DataFrame(columns, copy=False)
    if not table.broken:
        return votes
    # Rows that could not be split into cells are still counted, all in one row.
    broken = pd.DataFrame({"count": [float(len(table.broken))], "excluded": labels(pd.Series(["invalid"]))})
    return _stacked([votes, broken])


def _load(source: Source, request: Request) -> Table:
    """Loads only the columns that the request needs, since the text of a large log may not fit in memory."""

    def choose(keys: Collection[str]) -> list[str]:
        return list(dict.fromkeys(_keys_to_load(keys, request).values()))

    candidates = set(request.names.values())
    for name in _wanted(request):
        candidates.update(ORIGINS[name])
    for layout in LAYOUTS:
        candidates.update(layout.required, layout.optional)
    return read_table(source, choose, candidates, request.view)


def _wanted(request: Request) -> list[str]:
    return [*VERDICT_COLUMNS, *sorted(request.optional)]


def _keys_to_load(keys: Collection[str], request: Request) -> dict[str, str]:
    """Maps each column that the request needs to the source's own key for it. The layout's columns come first."""
    own_keys = _renamed(keys, request.names)
    layout = recognise(own_keys)
    origins = [origin(name, own_keys) for name in _wanted(request)]
    needed = [*layout.required, *layout.optional, *origins]
    return {name: own_keys[name] for name in needed if name is not None and name in own_keys}


def _renamed(keys: Collection[str], names: Mapping[str, str]) -> dict[str, str]:
    """Maps each key that the source has once the user's `names` are applied to the source's own key."""
    missing = [theirs for theirs in names.values() if theirs not in keys]
    if missing:
        fault = f'there is no column "{missing[0]}" among: {listed_keys(keys)}.'
        raise MissingColumnError(fault, matched=len(names) - len(missing))
    unchanged = {own: own for own in keys if own not in names.values()}
    return unchanged | dict(names)


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """The frames one below another. Unlike `pd.concat`, it keeps labels categorical where their categories differ."""
    if len(frames) == 1:
        return frames[0]
    dtypes = {name: frame[name].dtype for frame in frames for name in frame.columns}
    categorical = [name for name, dtype in dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
    table = pd.concat([frame.drop(columns=categorical, errors="ignore") for frame in frames], ignore_index=True)
    for name in categorical:
        parts = [pd.Categorical(frame[name]) if name in frame else blank_labels(len(frame)) for frame in frames]
        table[name] = union_categoricals(parts)
    return table[list(dtypes)]
