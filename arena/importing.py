"""Turns a vote log into rows for the database."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from arena.battle import storable
from ranking.logs.columns import TEXT
from ranking.logs.votelog import NAMEABLE, VoteLog

COLUMNS = [name for name in NAMEABLE if name not in {"source", "inconsistent", "winner_forward", "winner_swapped"}]


def rows_to_store(log: VoteLog, source: str) -> tuple[list[str], Iterator[tuple[Any, ...]], int]:
    """The columns, the rows, and their number. A row's key is its content and which copy of that content it is."""
    table = log.table[log.table["excluded"] != "invalid"]
    table = table[[name for name in COLUMNS if name in table and (name == "excluded" or table[name].notna().any())]]
    for name in set(TEXT) & set(table.columns):
        if name.startswith("conversation"):
            table[name] = table[name].map(lambda messages: json.dumps(messages, ensure_ascii=False), na_action="ignore")
        table[name] = table[name].map(storable, na_action="ignore")
    if "time" in table:
        table["time"] = table["time"].dt.tz_localize(None).to_numpy("datetime64[ms]").astype(str)
        table["time"] = (table["time"] + "Z").where(table["time"] != "NaTZ").replace("NaTZ", None)
    if "voter" in table:  # ids from two sources are never one person
        table["voter"] = f"{source}:" + table["voter"].astype("str")
    # Each filled cell counts with its column's name, so that a later file with further empty columns matches.
    digest = pd.Series(0, table.index, "uint64")
    for name in table.columns:
        cells = pd.util.hash_pandas_object(
            table[name].astype("str").fillna(""), index=False, hash_key=name.ljust(16)[-16:]
        )
        digest += cells.where(table[name].notna(), 0).astype("uint64")
    table = table.assign(source=source, digest=digest.astype("int64"), copy=digest.groupby(digest).cumcount())
    values = (table[name].astype(object).where(table[name].notna(), None).tolist() for name in table.columns)
    return list(table.columns), zip(*values, strict=True), len(table)
