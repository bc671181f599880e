"""What a layout is: one way of writing votes down."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from ranking.logs.values import Fault

Reshaped = tuple[pd.DataFrame, list[Fault]]
"""Rows with `model_a`, `model_b` and `winner`, indexed by the row of the file that each came from."""

MODEL_LABELLED = "model-labelled"  # the `source` of a judge's verdicts


def _as_it_is(frame: pd.DataFrame) -> Reshaped:
    return frame, []


@dataclass(frozen=True)
class Layout:
    """The columns that a layout is known by, and how to rewrite it in ours."""

    about: str  # ends the words "Read the file as"
    required: tuple[str, ...]
    reshape: Callable[[pd.DataFrame], Reshaped] = _as_it_is
    optional: tuple[str, ...] = ()  # further columns that `reshape` uses
    marks: tuple[str, ...] = ()  # further columns that it is known by, and that need not be loaded
    names: Mapping[str, str] = field(default_factory=dict)  # our name for a column, and the layout's own
    has_sides: bool = True  # whether it records which answer was shown first
    is_tally: bool = False  # whether `reshape` gives the counts, so that a row of the file is no one battle
    spans_rows: bool = False  # whether one vote can, so that the whole file must be reshaped at once
    slim: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame.copy  # cuts each part down before they are joined
