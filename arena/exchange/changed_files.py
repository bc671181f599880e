"""Tells a changed version of an earlier import from a file of other votes.

Both have new rows and lack some of the earlier ones. In a changed file, the new rows stand for those that are lost.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.store.imported_rows import NO_BATTLE, Traces
from ranking.toolkit import plural

_TELLING_OVERLAP = 0.5  # of the smaller of two sets of rows; other votes can share a few by chance
_TELLING_AGREEMENT = 0.95  # of two runs of verdicts
_TELLING_RUN = 30  # verdicts, wherever they are found
_FEWEST_RENAMED = 3  # fewer rows than this are too often alike but for their names
_MOST_RENAMED = 50_000  # as many rows as it is worth comparing
_A, _B, _WINNER = range(3)  # the columns of an array of verdicts


@dataclass(frozen=True, eq=False)
class Earlier:
    """An import, as the file finds it."""

    traces: Traces
    is_lost: NDArray[np.bool_]  # the rows that the file lacks, of which there is at least one
    is_same_file: bool  # going by the path
    is_one_file: bool  # what an earlier release imported can be any number, one after another

    def lost(self, column: str) -> NDArray[Any]:
        values: NDArray[Any] = self.traces[column][self.is_lost]
        return values


class NewRows:
    """The rows of a file that its source lacks. There is at least one."""

    def __init__(self, traces: Traces, rows_in_file: int) -> None:
        self._rows = len(traces)
        self._rows_in_file = rows_in_file
        self._battles = _battles(traces["battle"])
        self._moments = _moments(traces["time"])
        self._period = (traces["time"].min(), traces["time"].max())
        self._verdicts = np.column_stack([traces["a"], traces["b"], traces["winner"]])

    def sign_of_change(self, earlier: Earlier) -> str | None:
        """Why these look like changed rows of that import, in words, or None if they are other votes."""
        lost = int(earlier.is_lost.sum())
        if shared := _count_among(_battles(earlier.lost("battle")), self._battles):
            return f"it has other values under {plural(shared, 'battle id')}"
        if _is_most(_count_among(_moments(earlier.lost("time")), self._moments), lost, self._rows):
            return "it has other values at the same times"

        is_apart = self._has_other_battles(earlier) or self._is_of_another_period(earlier)
        if is_apart and not earlier.is_same_file:
            return None
        if self._repeats_verdicts(earlier):
            return "it has the same verdicts with other values"
        if is_apart:
            return None

        if earlier.is_same_file:
            return f"it is the same file, and {plural(lost, 'row')} changed or went"
        if self._overlaps(earlier):
            return f"it has {len(earlier.traces) - lost:,} of those rows and lacks {lost:,}"
        return None

    def _has_other_battles(self, earlier: Earlier) -> bool:
        """Given that no id is shared, whether ids tell every row apart."""
        return len(self._battles) == self._rows and bool(np.all(earlier.lost("battle") != NO_BATTLE))

    def _is_of_another_period(self, earlier: Earlier) -> bool:
        """Whether all of these come after all of the import's, or before. A missing time is NaN, which says no."""
        start, end = self._period
        times = earlier.traces["time"]
        return bool(start > times.max() or end < times.min())

    def _repeats_verdicts(self, earlier: Earlier) -> bool:
        """Whether these begin with a run of the lost verdicts, or with all of them, reordered or renamed."""
        old = np.column_stack([earlier.lost("a"), earlier.lost("b"), earlier.lost("winner")])
        if self._rows >= _TELLING_RUN and self._verdicts[:_TELLING_RUN].tobytes() in old.tobytes():
            return True
        new = self._verdicts[: len(old)]
        if len(new) < len(old):
            return False
        return _are_reordered(old, new) or _are_renamed(old[:_MOST_RENAMED], new[:_MOST_RENAMED])

    def _overlaps(self, earlier: Earlier) -> bool:
        """Whether the file has much of the import, and the rest cannot be put down to other files."""
        kept = np.flatnonzero(~earlier.is_lost)
        if not _is_most(len(kept), len(earlier.traces), self._rows_in_file):
            return False
        has_gaps = bool(earlier.is_lost[kept[0] : kept[-1]].any())
        could_stand_for_the_rest = self._rows >= len(earlier.traces) - len(kept)
        return earlier.is_one_file or has_gaps or could_stand_for_the_rest


def _battles(battles: NDArray[Any]) -> NDArray[Any]:
    """The battle ids that there are, in order."""
    return np.sort(battles[battles != NO_BATTLE])


def _moments(times: NDArray[Any]) -> NDArray[Any]:
    """The times that there are, in order. A bare date is left out, since other votes share it."""
    return np.sort(times[times > np.floor(times)])


def _count_among(values: NDArray[Any], ordered: NDArray[Any]) -> int:
    if not len(ordered):
        return 0
    nearest = ordered.take(np.searchsorted(ordered, values), mode="clip")
    return int(np.count_nonzero(nearest == values))


def _is_most(shared: int, one_size: int, other_size: int) -> bool:
    return shared >= _TELLING_OVERLAP * min(one_size, other_size)


def _are_reordered(old: NDArray[Any], new: NDArray[Any]) -> bool:
    return np.array_equal(old[np.lexsort(old.T)], new[np.lexsort(new.T)])


def _are_renamed(old: NDArray[Any], new: NDArray[Any]) -> bool:
    """Whether nearly every row has the same verdict, once each model has the name that most often took its place."""
    if len(old) < _FEWEST_RENAMED:
        return False
    sides = [pd.DataFrame({"old": old[:, side], "new": new[:, side]}) for side in (_A, _B)]
    commonest_first = pd.concat(sides).value_counts().reset_index()
    new_names = commonest_first.drop_duplicates("old").set_index("old")["new"]
    agrees = old[:, _WINNER] == new[:, _WINNER]
    for side in sides:
        agrees &= (side["old"].map(new_names) == side["new"]).to_numpy()
    return bool(agrees.mean() >= _TELLING_AGREEMENT)
