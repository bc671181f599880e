"""Small operations on the Arrow batches that an export is made of."""

from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

Row = dict[str, Any]


def with_columns(batch: pa.RecordBatch, columns: Mapping[str, pa.Array]) -> pa.RecordBatch:
    """The batch with these columns, each added or in place of the one of its name."""
    return pa.record_batch({**{name: batch[name] for name in batch.schema.names}, **columns})


def map_distinct(change: Callable[[str], str], column: pa.Array) -> pa.Array:
    """Changes each text of a column, with one call for all that are equal. Empty cells stay as they are."""
    encoded = column.dictionary_encode()
    changed = [text and change(text) for text in encoded.dictionary.to_pylist()]
    return pa.array(changed, pa.string()).take(encoded.indices)


def texts_in(column: pa.Array) -> pa.Array:
    """A column of text itself, or the content of every message in a column of conversations."""
    return column.values.field("content") if pa.types.is_list(column.type) else column


def with_texts(column: pa.Array, texts: pa.Array) -> pa.Array:
    """The column with these in place of what `texts_in` gives."""
    if not pa.types.is_list(column.type):
        return texts
    messages = pa.StructArray.from_arrays([column.values.field("role"), texts], ["role", "content"])
    return pa.ListArray.from_arrays(column.offsets, messages, mask=column.is_null())


def contents(conversations: pa.Array) -> pa.Array:
    """Each conversation as a list of what was said, which is empty if there is no conversation."""
    return pa.ListArray.from_arrays(conversations.offsets, texts_in(conversations))
