"""A square table of wins, which is known by its shape: one column names each of the others."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from ranking.logs.layouts.layout import Layout, Reshaped
from ranking.logs.tables.table import Table, is_unnamed
from ranking.logs.values import Fault, counts, label, labels

_NO_GAMES = ["-", "–", "—", "x", "X", "."]  # as people mark the diagonal


def as_cells(table: Table) -> Table | None:
    """The table with a row for each cell: `model_a`, `model_b` and `wins`. None if it is not square."""
    frame = table.frame
    for column in dict.fromkeys([frame.columns[0], frame.columns[-1]]):  # Parquet keeps an index last
        names = labels(frame[column])
        others = [other for other in frame.columns if other != column and not is_unnamed(other)]
        headings = [label(table.headings[other]) for other in others]
        if len(others) > 1 and _folded(names.dropna()) == _folded(headings):
            rows = frame[~names.isna()]
            cells = {
                "model_a": np.repeat(names.dropna().to_numpy(), len(others)),
                "model_b": np.tile(headings, len(rows)),
                "wins": rows[others].to_numpy(object).ravel(),
            }
            return replace(table, frame=pd.DataFrame(cells, rows.index.repeat(len(others))))
    return None


def _folded(names: Iterable[object]) -> list[str]:
    return sorted(str(name).casefold() for name in names)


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
