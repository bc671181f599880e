"""What every file format is read into, before any meaning is given to it."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

import pandas as pd

from ranking.errors import InputError

Choose = Callable[[Collection[str]], Collection[str]]
"""Given a table's column keys, says which to load. Raises `MissingColumnError` if they are not the right table's."""


class MissingColumnError(InputError):
    """The message is a fault alone: the reader that knows the place adds it."""

    def __init__(self, fault: str, matched: int = 0) -> None:
        super().__init__(fault)
        self.matched = matched  # how many of the required columns were there


@dataclass(frozen=True, eq=False)
class Table:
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
    text = re.sub(r"(?<=[a-z])(?=[AB]$)", "_", str(name).strip())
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


def row_number(row: int) -> str:
    return f"row {row + 1}"
