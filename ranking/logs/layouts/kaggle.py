"""LMArena's 55k votes, as Kaggle has them."""

import numpy as np
import pandas as pd

from ranking.logs.layouts.layout import Layout, Reshaped
from ranking.logs.text import joined_turns
from ranking.logs.values import Fault, flags

_ONE_HOT = ("winner_model_a", "winner_model_b", "winner_tie")
_ONE_HOT_WINNERS = ("model_a", "model_b", "tie")


def _reshape(frame: pd.DataFrame) -> Reshaped:
    """It has a column of 0 and 1 for each outcome, and keeps texts as JSON lists of turns."""
    columns = []
    faults = []
    for name in _ONE_HOT:
        values, fault = flags(name, frame[name])
        columns.append(values)
        faults.append(fault)
    marks = np.nan_to_num(columns)  # (outcomes, rows)
    codes = np.where(marks.any(axis=0), marks.argmax(axis=0), -1)
    winner = pd.Categorical.from_codes(codes, pd.Index(_ONE_HOT_WINNERS))
    several = marks.sum(axis=0) > 1
    faults.append(Fault(several, "winner", pd.Series(winner), f"is not the only 1 among {', '.join(_ONE_HOT)}"))
    texts = {name: frame[name].map(joined_turns) for name in ("prompt", "response_a", "response_b") if name in frame}
    return frame.assign(winner=winner, **texts), faults


ONE_HOT = Layout("a column of 0 and 1 for each outcome", ("model_a", "model_b", *_ONE_HOT), _reshape)
