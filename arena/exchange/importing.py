"""Turns a vote log into rows for the database."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from arena.exchange.layouts import CONVERSATIONS, PLAIN, TEXT
from arena.records import storable
from ranking import VoteLog

_STORED = [name for name in (*PLAIN, *TEXT) if name != "source"]
_ALWAYS_READ = {"model_a", "model_b", "winner", "count", "excluded"}
OPTIONAL_COLUMNS = [name for name in (*PLAIN, *TEXT) if name not in _ALWAYS_READ]
"""What a log must be read with in order to be imported whole."""


@dataclass(frozen=True)
class Import:
    columns: list[str]
    rows: Iterator[tuple[Any, ...]]
    size: int


def to_import(log: VoteLog, source: str) -> Import:
    """The log's readable rows, in the types that the database takes."""
    table = log.table[log.table["excluded"] != "invalid"]
    columns = [name for name in _STORED if name in table and table[name].notna().any()]
    cells = [_or_none(_as_stored(name, table[name], source)) for name in columns]
    return Import(columns, zip(*cells, strict=True), len(table))


def _as_stored(name: str, column: "pd.Series[Any]", source: str) -> "pd.Series[Any]":
    if name in CONVERSATIONS:
        return column.map(lambda messages: storable(json.dumps(messages, ensure_ascii=False)), na_action="ignore")
    if name in TEXT:
        return column.map(storable, na_action="ignore")
    if name == "time":
        milliseconds = column.dt.tz_localize(None).to_numpy("datetime64[ms]").astype(str)
        return (pd.Series(milliseconds, column.index) + "Z").where(column.notna())
    if name == "voter":  # ids from two sources are never one person
        return f"{source}:" + column.astype("str")
    return column


def _or_none(column: "pd.Series[Any]") -> list[Any]:
    return column.astype(object).where(column.notna(), None).tolist()
