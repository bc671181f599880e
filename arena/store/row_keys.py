"""The key by which an imported row is known again."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_KEY_BYTES = 8  # as many as an SQLite integer has


def row_key(cells: Iterable[tuple[str, Any]]) -> int:
    """A digest of a row's filled cells with their columns' names, so that a file with further empty columns matches.

    Stored rows and a migration depend on this, so it must never give another result.
    """
    filled = {column: _as_stored(value) for column, value in cells if value is not None}
    digest = hashlib.sha256(json.dumps(filled, sort_keys=True).encode()).digest()
    return int.from_bytes(digest[:_KEY_BYTES], signed=True)


def row_keys(rows: pd.DataFrame) -> NDArray[np.int64]:
    """The `row_key` of every row. It writes the same JSON a column at a time, which is several times as fast."""
    members = [_json_members(name, rows[name]) for name in sorted(rows.columns)]
    joined = pc.binary_join_element_wise(*members, b"}", b"", null_handling="replace")
    texts = pc.binary_join_element_wise(b"{", pc.replace_substring(joined, b", ", b"", max_replacements=1), b"")
    digests = [hashlib.sha256(text).digest()[:_KEY_BYTES] for text in texts.to_numpy(zero_copy_only=False)]
    return np.frombuffer(b"".join(digests), ">i8").astype(np.int64)


def _json_members(name: str, column: "pd.Series[Any]") -> pa.BinaryArray:
    """Each cell as `, "name": value`, or as null if it is empty."""
    codes, distinct = pd.factorize(column)
    values = distinct.to_numpy().tolist()
    if pd.api.types.is_float_dtype(column):
        values = [_as_stored(value) for value in values]
    listed = json.dumps(values, separators=("\n", ":"))[1:-1]  # JSON escapes a value's own line breaks
    lines = pc.split_pattern(pa.array([listed.encode()]), b"\n").values
    members = pc.binary_join_element_wise(f", {json.dumps(name)}: ".encode(), lines, b"")
    return members.take(pa.array(codes, mask=codes < 0))


def _as_stored(value: Any) -> Any:
    """A whole number is the same whether it was read, or stored, as 2 or as 2.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
