"""Tells a changed version of an earlier import from a file of other votes.

Both have new rows and lack some of the earlier ones. In a changed file, the new rows stand for those that are lost.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.store.imported_rows import NO_BATTLE, Traces
from ranking.toolkit import plural

_VERDICT = ["model_a", "model_b", "winner"]
_TELLING_OVERLAP = 0.5  # of the smaller of two sets of rows; other votes can share a few by chance
_TELLING_AGREEMENT = 0.95  # of two runs of verdicts
_TELLING_RUN = 30  # verdicts, wherever they are found
_FEWEST_RENAMED = 3  # fewer rows than this are too often alike but for their names


@dataclass(frozen=True, eq=False)
class Earlier:
    """An import, as the file finds it."""

    kept: Traces  # its rows that the file has
    lost: Traces  # and those that it lacks, of which there is at least one
    is_same_file: bool  # going by the path
    is_one_file: bool  # what an earlier release imported can be any number, one after another


class NewRows:
    """The rows of a file that its source lacks. There is at least one."""

    def __init__(self, traces: Traces, rows_in_file: int) -> None:
        self._traces = traces
        self._rows_in_file = rows_in_file

    def sign_of_change(self, earlier: Earlier) -> str | None:
        """Why these look like changed rows of that import, in words, or None if they are other votes."""
        lost = earlier.lost
        if shared := _count_among(_battles(lost), self._battles):
            return f"the same battle id is on {plural(shared, 'different row')}"
        if _is_most(_count_among(_moments(lost), self._moments), len(lost), len(self._traces)):
            return "it has different rows with the same times"

        is_apart = self._has_other_battles(lost) or self._is_of_another_period(earlier)
        if is_apart and not earlier.is_same_file:
            return None
        if _repeats_verdicts(lost, self._traces) or _begins_with_a_run_of(lost, self._traces):
            return "it has the same verdicts in different rows"
        if is_apart:
            return None

        if earlier.is_same_file:
            return f"it is the same file, and {plural(len(lost), 'row')} changed or went"
        if self._overlaps(earlier):
            return f"it has {len(earlier.kept):,} of those rows and lacks {len(lost):,}"
        return None

    @cached_property
    def _battles(self) -> NDArray[Any]:
        return _battles(self._traces)

    @cached_property
    def _moments(self) -> NDArray[Any]:
        return _moments(self._traces)

    def _overlaps(self, earlier: Earlier) -> bool:
        """Whether the file has much of the import, and the rest cannot be put down to other files."""
        kept, lost = earlier.kept["id"], earlier.lost["id"]
        if not _is_most(len(kept), len(kept) + len(lost), self._rows_in_file):
            return False
        has_gaps = bool(np.any((lost > kept[0]) & (lost < kept[-1])))
        return earlier.is_one_file or has_gaps or len(lost) <= len(self._traces)

    def _has_other_battles(self, lost: Traces) -> bool:
        """Given that no id is shared, whether ids tell every row apart."""
        return len(self._battles) == len(self._traces) and bool(np.all(lost["battle"] != NO_BATTLE))

    def _is_of_another_period(self, earlier: Earlier) -> bool:
        """Whether all of these come after all of the import's, or before. A missing time is NaN, which says no."""
        theirs = np.concatenate([earlier.kept["time"], earlier.lost["time"]])
        ours = self._traces["time"]
        return bool(ours.min() > theirs.max() or ours.max() < theirs.min())


def _battles(traces: Traces) -> NDArray[Any]:
    """The battle ids that there are, in order."""
    battles = traces["battle"]
    return np.sort(battles[battles != NO_BATTLE])


def _moments(traces: Traces) -> NDArray[Any]:
    """The distinct times, in order. A bare date is left out, since other votes share it."""
    times = traces["time"]
    return np.unique(times[times > np.floor(times)])


def _count_among(values: NDArray[Any], ordered: NDArray[Any]) -> int:
    start = np.searchsorted(ordered, values, side="left")
    end = np.searchsorted(ordered, values, side="right")
    return int(np.count_nonzero(start < end))


def _is_most(shared: int, one_size: int, other_size: int) -> bool:
    return shared >= _TELLING_OVERLAP * min(one_size, other_size)


def _repeats_verdicts(old: Traces, new: Traces) -> bool:
    """Whether the new rows have just the old verdicts in any order, or begin with them, perhaps under other names."""
    if len(new) < len(old):
        return False
    start = new[: len(old)]
    if np.array_equal(_sorted_verdicts(old), _sorted_verdicts(start)):
        return True
    return len(old) >= _FEWEST_RENAMED and _agreement(old, start) >= _TELLING_AGREEMENT


def _begins_with_a_run_of(old: Traces, new: Traces) -> bool:
    """Whether the new rows' first verdicts follow one another somewhere among the old."""
    if len(new) < _TELLING_RUN:
        return False
    return _verdicts(new[:_TELLING_RUN]).tobytes() in _verdicts(old).tobytes()


def _verdicts(traces: Traces) -> NDArray[Any]:
    """An array of (rows, 3)."""
    return np.column_stack([traces[name] for name in _VERDICT])


def _sorted_verdicts(traces: Traces) -> NDArray[Any]:
    verdicts = _verdicts(traces)
    return verdicts[np.lexsort(verdicts.T)]


def _agreement(old: Traces, new: Traces) -> float:
    """The share of rows with the same verdict, once each model has the name that most often stands in its place."""
    agrees = old["winner"] == new["winner"]
    if agrees.mean() < _TELLING_AGREEMENT:
        return float(agrees.mean())
    sides = [pd.DataFrame({"old": old[side], "new": new[side]}) for side in ("model_a", "model_b")]
    commonest_first = pd.concat(sides).value_counts().reset_index()
    new_names = commonest_first.drop_duplicates("old").set_index("old")["new"]
    for side in sides:
        agrees &= (side["old"].map(new_names) == side["new"]).to_numpy()
    return float(agrees.mean())
