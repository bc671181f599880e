"""The key by which an imported row is known again."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

_KEY_BYTES = 8  # as many as an SQLite integer has


def row_key(cells: Iterable[tuple[str, Any]]) -> int:
    """A digest of a row's filled cells with their columns' names, so that a file with further empty columns matches.

    Stored rows and a migration depend on this, so it must never give another result.
    """
    filled = {column: _as_stored(value) for column, value in cells if value is not None}
    digest = hashlib.sha256(json.dumps(filled, sort_keys=True).encode()).digest()
    return int.from_bytes(digest[:_KEY_BYTES], signed=True)


def _as_stored(value: Any) -> Any:
    """A whole number is the same whether it was read, or stored, as 2 or as 2.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
