"""Turns a batch of a vote log into rows for the database."""

import json
from typing import Any

import pandas as pd
import pyarrow as pa

from arena.exchange.layouts import CONVERSATIONS, PLAIN, TEXT
from arena.records import storable
from arena.store.row_keys import row_keys

_OF_THE_VERDICT = ("model_a", "model_b", "winner", "count", "excluded", "share_a", "sideless")  # read without asking
OPTIONAL_COLUMNS = [name for name in (*PLAIN, *TEXT) if name not in {*_OF_THE_VERDICT, "source"}]
"""What a log must be read with in order to be imported whole."""


def as_rows(batch: pd.DataFrame, source: str) -> pd.DataFrame:
    """The batch's filled columns in the types that the database takes, with each row's `digest`."""
    names = [name for name in (*_OF_THE_VERDICT, *OPTIONAL_COLUMNS) if name in batch and batch[name].notna().any()]
    rows = pd.DataFrame({name: _as_stored(name, batch[name], source) for name in names}, copy=False)
    content = rows.drop(columns="sideless", errors="ignore")  # which rows from earlier releases lack
    return rows.assign(digest=row_keys(content))


def _as_stored(name: str, column: "pd.Series[Any]", source: str) -> "pd.Series[Any]":
    if name in CONVERSATIONS:
        return column.map(lambda messages: storable(json.dumps(messages, ensure_ascii=False)), na_action="ignore")
    if name in TEXT:
        return column.map(storable, na_action="ignore")
    if name == "time":
        milliseconds = pa.array(column.dt.tz_localize(None).to_numpy("datetime64[ms]"))
        text = pd.Series(milliseconds.cast(pa.string()), column.index, "str")
        return text.str.replace(" ", "T") + "Z"
    if name == "voter":  # ids from two sources are never one person
        return f"{source}:" + column.astype("str")
    return column
