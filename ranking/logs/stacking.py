"""Puts the parts of a log one below another."""

from collections.abc import Sequence

import pandas as pd
from pandas.api.types import union_categoricals

from ranking.logs.values import blank_labels


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The frames as one. Unlike `pd.concat`, it keeps labels categorical where their categories differ."""
    if len(frames) == 1:
        return frames[0]
    dtypes = {name: frame[name].dtype for frame in frames for name in frame.columns}
    categorical = [name for name, dtype in dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
    table = pd.concat([frame.drop(columns=categorical, errors="ignore") for frame in frames], ignore_index=True)
    for name in categorical:
        parts = [pd.Categorical(frame[name]) if name in frame else blank_labels(len(frame)) for frame in frames]
        table[name] = union_categoricals(parts)
    return table[list(dtypes)]
