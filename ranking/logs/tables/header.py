"""Finds the header among the first rows of a sheet or a text file, where people often put a title above it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ranking.logs.tables.table import Choose, MissingColumnError, keys_of

HEADER_WITHIN_ROWS = 50
_LONGEST_HEADING = 500  # characters: making keys of whole conversations would be slow


class Row(NamedTuple):
    """A row that could be the header. A line of text is one for each separator that it could have."""

    number: int  # from 1
    cells: list[str]
    separator: str = ""


def find_header(rows: Sequence[Row], choose: Choose | None) -> Row:
    """The first row that names the required columns; failing that, the one that names most, or looks most like one."""
    matches = []
    for row in rows:
        matched = _matched(row, choose)
        if matched is None:
            return row
        matches.append(matched)
    most = max(matches)
    return _top_of_the_table([row for row, count in zip(rows, matches, strict=True) if count == most])


def fits(row: Row, choose: Choose | None) -> bool:
    """Whether the row names the required columns."""
    return _matched(row, choose) is None


def _matched(row: Row, choose: Choose | None) -> int | None:
    """How many of the required columns the row names, or None if it names them all."""
    if choose is None:
        return 0
    try:
        choose(keys_of(cell[:_LONGEST_HEADING] for cell in row.cells))
    except MissingColumnError as error:
        return error.matched
    return None


def _top_of_the_table(rows: Sequence[Row]) -> Row:
    """The first row of the shape that most have, and that is over half as full as the fullest: a title is not."""
    several_cells = [row for row in rows if _filled(row) > 1]
    if not several_cells:
        return max(rows, key=_filled)
    shapes = Counter((len(row.cells), row.separator) for row in several_cells)
    usual = max(shapes, key=lambda shape: (shapes[shape], shape))
    body = [row for row in several_cells if (len(row.cells), row.separator) == usual]
    fullest = max(map(_filled, body))
    return next(row for row in body if _filled(row) > fullest / 2)


def _filled(row: Row) -> int:
    return sum(1 for cell in row.cells if cell.strip())
