"""A square table of wins, which is known by its shape: one column names each of the others."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from ranking.errors import InputError
from ranking.logs.layouts.layout import Layout, Reshaped
from ranking.logs.tables.table import Table, is_unnamed
from ranking.logs.values import Column, Fault, counts, label, labels, numbers
from ranking.wording import plural

_FEWEST_MODELS = 2
_NO_GAMES = ["-", "–", "—", "x", "X", "."]  # as people mark the diagonal


def as_cells(table: Table) -> Table | None:
    """The table with a row for each cell: `model_a`, `model_b` and `wins`. None if it is nothing like a square.

    Raises `InputError` if its rows and columns have only most of their names in common.
    """
    frame = table.frame
    for column in dict.fromkeys([frame.columns[0], frame.columns[-1]]):  # Parquet keeps an index last
        names = labels(frame[column])
        rows = frame[~names.isna()]
        winners = [str(name) for name in names.dropna()]
        others = [other for other in frame.columns if other != column and not is_unnamed(other)]
        losers = {other: label(table.headings[other]) for other in others}
        if 2 * len(_folded(winners) & _folded(losers.values())) <= max(len(winners), _FEWEST_MODELS):
            continue
        known = _folded(winners)
        losers = {own: name for own, name in losers.items() if name.casefold() in known or _has_numbers(rows[own])}
        _check_square(table.name, winners, list(losers.values()))
        cells = {
            "model_a": np.repeat(winners, len(losers)),
            "model_b": np.tile(list(losers.values()), len(winners)),
            "wins": rows[list(losers)].to_numpy(object).ravel(),
        }
        return replace(table, frame=pd.DataFrame(cells, rows.index.repeat(len(losers))))
    return None


def _folded(names: Iterable[str]) -> set[str]:
    return {name.casefold() for name in names}


def _has_numbers(cells: Column) -> bool:
    values, _ = numbers("", cells)
    return bool(np.isfinite(values).any())


def _check_square(file: str, rows: list[str], columns: list[str]) -> None:
    in_rows, in_columns = (Counter(name.casefold() for name in names) for names in (rows, columns))
    for name in (*rows, *columns):
        found = in_rows[name.casefold()], in_columns[name.casefold()]
        if found != (1, 1):
            raise InputError(
                f'{file} looks like a square table of wins, but "{name}" has {plural(found[0], "row")} and '
                f"{plural(found[1], 'column')}. Give each model one of each, and remove any totals."
            )


def _reshape(frame: pd.DataFrame) -> Reshaped:
    wins = frame["wins"].map(label).replace(_NO_GAMES, "")
    count, _ = counts("wins", wins, empty=0)
    frame = frame[count != 0]
    count, faults = counts("wins", wins[count != 0])
    on_diagonal = frame["model_a"].str.casefold() == frame["model_b"].str.casefold()
    problem = "is on the diagonal, where a table of wins has 0 or nothing"
    faults.append(Fault(on_diagonal.to_numpy(), "wins", frame["wins"], problem))
    return frame.assign(winner="model_a", count=count), faults


SQUARE = Layout(
    "a square table of wins, in which each cell is how often its row beat its column",
    ("model_a", "model_b", "wins"),
    _reshape,
    has_sides=False,
    is_tally=True,
)
