"""AlpacaEval's annotations: a judge's preference between a baseline's answer and a model's."""

import numpy as np
import pandas as pd

from ranking.logs.layouts.layout import MODEL_LABELLED, Layout, Reshaped
from ranking.logs.layouts.outcomes import with_shares
from ranking.logs.values import Fault, numbers

_OLD_TIE = 0
_TIE = 1.5
_NO_VERDICT = -1


def _reshape(frame: pd.DataFrame) -> Reshaped:
    """A preference less 1 is the second model's share of the win."""
    preference, unread = numbers("preference", frame["preference"])
    preference = np.select([preference == _OLD_TIE, preference == _NO_VERDICT], [_TIE, np.nan], preference)
    wrong = (preference < 1) | (preference > 2)
    faults = [unread, Fault(wrong, "preference", frame["preference"], "is not 0, or from 1 to 2")]
    votes = frame.assign(model_a=frame["generator_1"], model_b=frame["generator_2"], source=MODEL_LABELLED)
    return with_shares(votes, np.where(wrong, np.nan, 2 - preference)), faults


ANNOTATIONS = Layout(
    "AlpacaEval's annotations",
    ("generator_1", "generator_2", "preference"),
    _reshape,
    names={
        "prompt": "instruction",
        "response_a": "output_1",
        "response_b": "output_2",
        "category": "dataset",
    },
    has_sides=False,  # the judge saw them in a random order, which is not kept
)
