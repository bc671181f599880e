"""What every file format is read into, before any meaning is given to it."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import IO, Self

import pandas as pd

from ranking.errors import InputError

UTF8 = "utf-8"
MAX_QUOTED = 80  # characters of a cell or a row, in a message
NAMESAKE = "#"  # in the key of a column that has an earlier one's name
MEGABYTE = 2**20
PART_BYTES = 8 * MEGABYTE  # a source is read in parts of about this size, since its text may not fit in memory
PART_ROWS = 2_000_000
_MOST_KEYS_LISTED = 20
_UNNAMED = re.compile(r"unnamed_\d+|index_level_\d+")  # our keys, and those of an index that pandas saved

Opener = Callable[[], IO[bytes]]
"""Opens a file's content from its start, unpacked if need be. It can be called more than once."""

Choose = Callable[[Collection[str]], Collection[str]]
"""Given a table's column keys, says which to load. Raises `MissingColumnError` if they are not the right table's."""


class MissingColumnError(InputError):
    """A table lacks a required column. A `Choose` gives the fault alone, and the reader adds the place."""

    def __init__(self, fault: str, matched: int = 0) -> None:
        super().__init__(fault)
        self.matched = matched  # how many of the required columns were there


@dataclass(frozen=True)
class Query:
    """What to load from a source, and how."""

    choose: Choose | None = None  # without it, every column
    encoding: str = UTF8  # of a text file
    view: str = "vote_log"  # of a database
    part_rows: int = PART_ROWS  # the most in one part


@dataclass(frozen=True)
class Header:
    """A table's columns, by key."""

    headings: Mapping[str, str]  # of all columns, as written
    chosen: Mapping[str, int]  # the position of each one that is to be loaded

    @classmethod
    def of(cls, names: Iterable[object], choose: Choose | None, place: str) -> Self:
        """Gives each column a key of its own, and chooses among them. Of namesakes, all or none must be chosen."""
        names = [str(name) for name in names]
        keys = keys_of(names)
        try:
            chosen = keys if choose is None else list(choose(keys))
        except MissingColumnError as error:
            raise type(error)(f"{place}: {error}", error.matched) from None
        for own_key in keys:
            first = own_key.partition(NAMESAKE)[0]
            if first != own_key and first in chosen and own_key not in chosen:
                copies = sum(other.partition(NAMESAKE)[0] == first for other in keys)
                raise InputError(f'{place}: there are {copies} columns named "{first}". Remove or rename all but one.')
        positions = {own_key: position for position, own_key in enumerate(keys)}
        return cls(dict(zip(keys, names, strict=True)), {name: positions[name] for name in chosen})


@dataclass(frozen=True, eq=False)
class Table:
    """The chosen columns of a source, or of a part of it, with their cells as it gave them."""

    name: str  # of the file
    frame: pd.DataFrame  # the chosen columns by key, indexed by the number of each row in the whole source
    headings: Mapping[str, str]  # of all columns, by key
    place: Callable[[int], str]  # of a row, such as "line 4"
    broken: list[str] = field(default_factory=list)  # place and fault of each row that could not be split into cells

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """One table of all a source's parts."""
        parts = list(parts)
        frame = pd.concat([part.frame for part in parts])
        broken = [row for part in parts for row in part.broken]
        return replace(parts[-1], frame=frame, broken=broken)

    def whole(self) -> pd.DataFrame:
        """The frame, provided that no row is missing from it."""
        if self.broken:
            raise InputError(f"{self.name}, {self.broken[0]}. Fix the row.")
        return self.frame


def key(name: object) -> str:
    """A column's name or a keyword, whatever its case and spacing: "Model A" and "modelA" are both `model_a`."""
    text = re.sub(r"(?<=[a-z])(?=[AB]$)", "_", str(name).strip())  # sets off the side's letter
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


def keys_of(names: Iterable[object]) -> list[str]:
    """A key of its own for each name in a header. One that is empty, or comes again, is told by its position."""
    keys: dict[str, None] = {}
    for position, name in enumerate(names):
        own_key = key(name) or f"unnamed_{position}"
        keys[f"{own_key}{NAMESAKE}{position}" if own_key in keys else own_key] = None
    return list(keys)


def is_unnamed(column_key: str) -> bool:
    return bool(_UNNAMED.fullmatch(column_key))


def listed_keys(keys: Iterable[str]) -> str:
    """The first of a table's keys, for a message about a column that it lacks."""
    named = [name for name in keys if not is_unnamed(name)]
    return ", ".join(named[:_MOST_KEYS_LISTED])


def row_number(row: int) -> str:
    """The place of a row in a source that has no lines, counted from 1."""
    return f"row {row + 1}"
