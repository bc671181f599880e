"""Finds the rows of a table that hold no data, and reports those that cannot be read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ranking.errors import InputError
from ranking.logs.table import MAX_QUOTED, Table, key
from ranking.logs.values import Column, Fault, label, labels
from ranking.methods.comparisons import Bools


def without_filler(frame: pd.DataFrame, header: Sequence[str]) -> pd.DataFrame:
    """Drops blank rows, and the header where joining two files repeated it.

    `header` holds the keys of the frame's first columns. The rows that stay keep their index.
    """
    first_column = frame.iloc[:, 0]
    if _holds_objects(first_column):
        return frame
    # The first cell rules out nearly every row, which keeps a large log quick.
    first_cells = labels(first_column)
    headings = [text for text in first_cells.categories if key(text) == header[0]]
    suspect = first_cells.isna() | first_cells.isin(headings)
    if not suspect.any():
        return frame
    rows = frame[suspect].astype(object).map(label)
    is_blank = (rows == "").all(axis=1)
    is_header = (rows.iloc[:, : len(header)].map(key) == list(header)).all(axis=1)
    return frame.drop(rows.index[is_blank | is_header])


def _holds_objects(column: Column) -> bool:
    """Whether the cells are Python objects other than text, going by the first that is not missing."""
    if column.dtype != object:
        return False
    first_value = next(iter(column.dropna()), "")
    return not isinstance(first_value, str)


def invalid_rows(table: Table, file_rows: "pd.Index[Any]", faults: list[Fault], skip: bool | None) -> Bools:
    """Marks the rows that have a fault. Unless they are to be skipped, raises `InputError` at the first.

    `file_rows` gives the row of `table` that each came from. `skip` is None where skipping is not on offer.
    """
    invalid: Bools = np.logical_or.reduce([fault.rows for fault in faults])
    total = int(invalid.sum()) + len(table.broken)
    if skip or total == 0:
        return invalid
    if table.broken:
        first = table.broken[0]
    else:
        row = int(invalid.argmax())
        first = f"{table.place(file_rows[row])}: {_first_fault(faults, row)}"
    advice = "Fix the row" if total == 1 else f"Fix it and {total - 1:,} more"
    if skip is not None:
        advice += ", or pass --skip-invalid"
    raise InputError(f"{table.name}, {first}. {advice}.")


def _first_fault(faults: list[Fault], row: int) -> str:
    """Says what is wrong with a row: the column, its value, and the problem."""
    fault = next(fault for fault in faults if fault.rows[row])
    value = label(fault.values.iloc[row]).replace("\n", "\\n")
    return f'{fault.column} "{value[:MAX_QUOTED]}" {fault.problem}'
