"""The model table: who made each model, and when it was entered, published and retired."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ranking.logs.database import is_database
from ranking.logs.files import Source, read_table
from ranking.logs.table import MissingColumnError
from ranking.logs.times import times
from ranking.logs.values import Fault, labels, numbers, optional_labels
from ranking.logs.votelog import VoteLog, invalid_rows, without_filler

_LABELS = ("provider", "family", "licence", "codename")
_TIMES = ("submitted", "published", "retired")
_COUNTS = ("variants_tested", "battles", "failures", "unvoted")
COLUMNS = ("model", *_LABELS, *_TIMES, "variants_tested", "price")
BATTLE_COUNTS = ("battles", "failures", "unvoted", "speed")  # slow to get from a large database
_OTHER_NAMES = {"license": "licence", "name": "model", "organization": "provider", "organisation": "provider"}


def model_table(source: Source | None, log: VoteLog, battle_counts: bool = False) -> pd.DataFrame | None:
    """The table at `source`, else those of the log's own databases, indexed by the log's spelling of each model."""
    sources = [source] if source is not None else [own for own in log._request.sources if _is_database(own)]
    if not sources:
        return None
    wanted = (*COLUMNS, *BATTLE_COUNTS) if battle_counts else COLUMNS
    known = {name.casefold(): name for name in log.table["model_a"].cat.categories}
    table = pd.concat([_read(own, wanted, known, log._request.skip_invalid) for own in sources])
    return table[~table.index.duplicated()]


def is_private(models: pd.DataFrame) -> "pd.Series[bool]":
    """Never published. A table that has no such column hides nothing."""
    return models["published"].isna() if "published" in models else pd.Series(False, models.index)


def _is_database(source: Source) -> bool:
    return not isinstance(source, pd.DataFrame) and Path(source).is_file() and is_database(Path(source))


def _read(source: Source, wanted: Collection[str], known: dict[str, str], skip_invalid: bool) -> pd.DataFrame:
    def choose(keys: Collection[str]) -> list[str]:
        chosen = [own for own in keys if own in wanted or _OTHER_NAMES.get(own, own) in set(wanted) - set(keys)]
        if not {"model", "name"} & set(chosen):
            raise MissingColumnError(f"a model table needs a model column, and this has: {', '.join(list(keys)[:20])}.")
        return list(dict.fromkeys(chosen))

    table = read_table(source, choose, {*wanted, *_OTHER_NAMES}, "model_log")
    frame = without_filler(table.frame, list(table.frame.columns[:1])).rename(columns=_OTHER_NAMES)
    frame = frame.loc[:, ~frame.columns.duplicated()]
    origins, frame = frame.index, frame.reset_index(drop=True)

    names = pd.Series(labels(frame["model"])).astype("str").fillna("")
    folded = names.map(str.casefold)
    faults = [Fault(folded.duplicated().to_numpy(), "model", names, "is listed twice")]
    if not _is_database(source):  # an arena's entrant may have no votes yet
        faults.append(Fault(~folded.isin(known).to_numpy(), "model", names, "is not in the vote log"))
    columns: dict[str, Any] = {}
    for name in frame.columns.drop("model"):
        if name in _LABELS:
            columns[name] = _one_case(pd.Series(optional_labels(frame[name])).astype("str"))
        elif name in _TIMES:
            columns[name], fault = times(name, frame[name])
            faults.append(fault)
        else:
            columns[name], fault = numbers(name, frame[name], whole=name in _COUNTS)
            least = int(name == "variants_tested")
            wrong = (columns[name] < least) | ((columns[name] > np.floor(columns[name])) & (name in _COUNTS))
            faults += [
                fault,
                Fault(wrong, name, frame[name], f"is not a {'whole ' * (name in _COUNTS)}number from {least} up"),
            ]
    for name in ("published", "retired"):
        if {"submitted", name} <= columns.keys():
            early = (columns[name] < columns["submitted"]).to_numpy()
            faults.append(Fault(early, name, frame[name], "is before the model was submitted"))
    invalid = invalid_rows(table, origins, faults, skip_invalid)
    spelt = pd.Index([known.get(name.casefold(), name) for name in names], dtype="str")
    return pd.DataFrame(columns, index=frame.index).set_axis(spelt)[~np.asarray(invalid)]


def _one_case(values: "pd.Series[str]") -> "pd.Series[str]":
    """Labels that differ only in case take their first spelling."""
    return values.groupby(values.str.casefold()).transform("first").astype("str") if values.notna().any() else values
