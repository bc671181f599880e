"""Finds the rows of a table that hold no data, and reports those that cannot be read."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ranking.errors import InputError
from ranking.logs.tables.table import MAX_QUOTED, Table, key
from ranking.logs.values import Column, Fault, label, labels
from ranking.methods.comparisons import Bools


def without_filler(frame: pd.DataFrame, header: Sequence[str], telling: int | None = None) -> pd.DataFrame:
    """Drops blank rows, and the header where joining two files repeated it.

    `header` holds the keys of the frame's first columns. A row is blank if its first `telling` cells are, or else all.
    The rows that stay keep their index.
    """
    first_column = frame.iloc[:, 0]
    if _is_nested(first_column):
        return frame
    # The first cell rules out nearly every row, which keeps a large log quick.
    first_cells = labels(first_column)
    headings = [text for text in first_cells.categories if key(text) == header[0]]
    suspect = first_cells.isna() | first_cells.isin(headings)
    if not suspect.any():
        return frame
    rows = frame[suspect].iloc[:, :telling].astype(object).map(label)
    is_blank = (rows == "").all(axis=1)
    is_header = (rows.iloc[:, : len(header)].map(key) == list(header)).all(axis=1)
    return frame.drop(rows.index[is_blank | is_header])


def _is_nested(column: Column) -> bool:
    """Whether the cells are lists or mappings, going by the first that is not missing."""
    if column.dtype != object:
        return False
    first_value = next(iter(column.dropna()), "")
    return not pd.api.types.is_scalar(first_value)


class InvalidRows:
    """Counts the rows of a source that cannot be read, over all its parts, and keeps what is wrong with the first."""

    def __init__(self) -> None:
        self.total = 0
        self.broken = 0  # of those, the ones that could not be split into cells
        self._first: Callable[[], str] = lambda: ""  # its place and fault, which can be slow to find
        self._advice = ""

    def add(self, table: Table, file_rows: "pd.Index[Any]", faults: list[Fault]) -> Bools:
        """Marks the rows of a part that have a fault. `file_rows` gives the row of the source that each came from."""
        invalid: Bools = np.logical_or.reduce([fault.rows for fault in faults])
        if table.broken and not self.total:
            self._first = lambda: table.broken[0]
        elif invalid.any() and not self.total:
            row = int(invalid.argmax())
            fault = next(fault for fault in faults if fault.rows[row])
            self._first = partial(_describe, table, file_rows[row], fault, row)
            self._advice = fault.advice
        self.total += int(invalid.sum()) + len(table.broken)
        self.broken += len(table.broken)
        return invalid

    def refuse(self, name: str, can_skip: bool) -> None:
        """Raises `InputError` if the source of this name has had any invalid row."""
        if not self.total:
            return
        remedy = "Fix the row" if self.total == 1 else f"Fix it and {self.total - 1:,} more"
        if can_skip:
            remedy += ", or pass --skip-invalid"
        raise InputError(f"{name}, {self._first()}. {remedy}. {self._advice}".rstrip())


def _describe(table: Table, file_row: int, fault: Fault, row: int) -> str:
    """Says where a row is and what is wrong with it: the column, its value, and the problem."""
    value = label(fault.values.iloc[row]).replace("\n", "\\n")
    return f'{table.place(file_row)}: {fault.column} "{value[:MAX_QUOTED]}" {fault.problem}'
