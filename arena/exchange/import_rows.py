"""Turns a batch of a vote log into rows for the database."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from arena.battles.networks import network_of, parse_address
from arena.battles.pseudonyms import hashed_network
from arena.exchange.layouts import CONVERSATIONS, IMPORTED, VOTE_TEXT
from arena.records import storable
from arena.store.row_keys import row_keys

_OF_THE_VERDICT = ("model_a", "model_b", "winner", "count", "excluded", "share_a", "sideless")  # read without asking
OPTIONAL_COLUMNS = [name for name in (*IMPORTED, *VOTE_TEXT) if name not in {*_OF_THE_VERDICT, "source"}]
"""What a log must be read with in order to be imported whole."""


def as_rows(batch: pd.DataFrame, source: str) -> pd.DataFrame:
    """The batch's filled columns in the types that the database takes, with each row's `digest`.

    They leave out `network`. Earlier releases did not read it, and a digest has no key to hide an address.
    """
    columns = [name for name in (*_OF_THE_VERDICT, *OPTIONAL_COLUMNS) if name != "network"]
    names = [name for name in columns if _is_filled(batch, name)]
    rows = pd.DataFrame({name: _as_stored(name, batch[name], source) for name in names}, copy=False)
    content = rows.drop(columns="sideless", errors="ignore")  # which rows from earlier releases lack
    return rows.assign(digest=row_keys(content))


def with_networks(rows: pd.DataFrame, batch: pd.DataFrame, source: str, key: Callable[[], bytes]) -> pd.DataFrame:
    """The batch's rows with a hash of each `network`. All are hashed, since an address can be written in many ways."""
    if not _is_filled(batch, "network"):
        return rows
    stored = partial(_stored_network, source=source, key=key())
    return rows.assign(network=batch["network"].map(stored, na_action="ignore").astype("str"))


def _stored_network(label: str, source: str, key: bytes) -> str | None:
    """An address stands for its network. Two sources' networks never match each other's, or the arena's own."""
    address = parse_address(label)
    network = label if address is None else network_of(address)
    return hashed_network(key, f"{source}\n{network}") if network else None


def _is_filled(batch: pd.DataFrame, name: str) -> bool:
    return name in batch and bool(batch[name].notna().any())


def _as_stored(name: str, column: "pd.Series[Any]", source: str) -> "pd.Series[Any]":
    if name in CONVERSATIONS:
        return column.map(lambda messages: storable(json.dumps(messages, ensure_ascii=False)), na_action="ignore")
    if name in VOTE_TEXT:
        return column.map(storable, na_action="ignore")
    if name == "time":
        milliseconds = pa.array(column.dt.tz_localize(None).to_numpy("datetime64[ms]"))
        text = pd.Series(milliseconds.cast(pa.string()), column.index, "str")
        return text.str.replace(" ", "T") + "Z"
    if name == "voter":  # ids from two sources are never one person
        return f"{source}:" + column.astype("str")
    return column
