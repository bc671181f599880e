"""What every file format is read into, before any meaning is given to it."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import IO, Self

import pandas as pd

from ranking.errors import InputError

UTF8 = "utf-8"
MAX_QUOTED = 80  # characters of a cell or a row, in a message
MEGABYTE = 2**20
PART_BYTES = 32 * MEGABYTE  # a source is read in parts of about this size, since its text may not fit in memory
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
        names = list(names)
        keys = keys_of(names)
        headings = {}
        for position, (name, own_key) in enumerate(zip(names, keys, strict=True)):
            headings[f"{own_key}#{position}" if own_key in headings else own_key] = str(name)
        positions = {own_key: position for position, own_key in enumerate(headings)}
        if choose is None:
            return cls(headings, positions)
        try:
            chosen = list(choose(keys))
        except MissingColumnError as error:
            raise type(error)(f"{place}: {error}", error.matched) from None
        for name in chosen:
            if keys.count(name) > chosen.count(name):
                raise InputError(
                    f'{place}: there are {keys.count(name)} columns named "{name}". Remove or rename all but one.'
                )
        wanted = [position for name in chosen for position, own_key in enumerate(keys) if own_key == name]
        return cls(headings, {list(headings)[position]: position for position in wanted})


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
    """The key of each name in a header. A column that has none goes by its position."""
    return [key(name) or f"unnamed_{position}" for position, name in enumerate(names)]


def is_unnamed(column_key: str) -> bool:
    return bool(_UNNAMED.fullmatch(column_key))


def listed_keys(keys: Iterable[str]) -> str:
    """The first of a table's keys, for a message about a column that it lacks."""
    named = [name for name in keys if not is_unnamed(name)]
    return ", ".join(named[:_MOST_KEYS_LISTED])


def row_number(row: int) -> str:
    """The place of a row in a source that has no lines, counted from 1."""
    return f"row {row + 1}"
