"""What every file format is read into, before any meaning is given to it."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import IO

import pandas as pd

from ranking.errors import InputError

MAX_QUOTED = 80  # characters of a cell or a row, in a message
_MOST_KEYS_LISTED = 20

Opener = Callable[[], IO[bytes]]
"""Opens a file's content from its start, unpacked if need be. It can be called more than once."""

Choose = Callable[[Collection[str]], Collection[str]]
"""Given a table's column keys, says which to load. Raises `MissingColumnError` if they are not the right table's."""


class MissingColumnError(InputError):
    """A table lacks a required column. The message is the fault alone: the reader that knows the place adds it."""

    def __init__(self, fault: str, matched: int = 0) -> None:
        super().__init__(fault)
        self.matched = matched  # how many of the required columns were there


@dataclass(frozen=True, eq=False)
class Table:
    """The chosen columns of a source, with their cells as it gave them, and where to find each row in it."""

    name: str  # of the file
    frame: pd.DataFrame  # the chosen columns, by key
    keys: Collection[str]  # of all columns
    place: Callable[[int], str]  # of a row, such as "line 4"
    broken: list[str] = field(default_factory=list)  # place and fault of each row that could not be split into cells

    def whole(self) -> pd.DataFrame:
        """The frame, provided that no row is missing from it."""
        if self.broken:
            raise InputError(f"{self.name}, {self.broken[0]}. Fix the row.")
        return self.frame


def key(name: object) -> str:
    """A column's name or a keyword, whatever its case and spacing: "Model A" and "modelA" are both `model_a`."""
    text = re.sub(r"(?<=[a-z])(?=[AB]$)", "_", str(name).strip())  # sets off the side's letter
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


def choose_columns(names: Iterable[object], choose: Choose, place: str) -> tuple[list[str], dict[str, int]]:
    """All the keys of a header, and the position of each one that is to be loaded."""
    keys = [key(name) for name in names]
    try:
        chosen = choose(keys)
    except MissingColumnError as error:
        raise InputError(f"{place}: {error}") from None
    for name in chosen:
        if keys.count(name) > 1:
            raise InputError(
                f'{place}: there are {keys.count(name)} columns named "{name}". Remove or rename all but one.'
            )
    return keys, {name: keys.index(name) for name in chosen}


def listed_keys(keys: Iterable[str]) -> str:
    """The first of a table's keys, for a message about a column that it lacks."""
    return ", ".join(list(keys)[:_MOST_KEYS_LISTED])


def row_number(row: int) -> str:
    """The place of a row in a source that has no lines, counted from 1."""
    return f"row {row + 1}"
