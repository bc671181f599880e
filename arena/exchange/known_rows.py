"""Matches a file's rows, one to one, with the equal rows that its source already has."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.store.imported_rows import Keys


class KnownRows:
    """Equal votes can be cast twice, so a row that is stored once accounts for only the first of its copies."""

    def __init__(self, imports: Sequence[Keys]) -> None:
        digests = np.concatenate([np.empty(0, np.int64), *(keys["digest"] for keys in imports)])
        ids = np.concatenate([np.empty(0, np.int64), *(keys["id"] for keys in imports)])
        order = np.argsort(digests, kind="stable")
        self._digests = digests[order]
        self._ids = ids[order]
        self._is_met = np.zeros(len(order), bool)
        self._copies_met = np.zeros(len(order), np.int32)  # kept at the place of each digest's first copy

    def meet(self, digests: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Marks which of the file's next rows are known."""
        start = np.searchsorted(self._digests, digests, side="left")
        end = np.searchsorted(self._digests, digests, side="right")
        (candidates,) = np.nonzero(start < end)
        first_copy = start[candidates]
        copies_in_batch = pd.Series(first_copy).groupby(first_copy).cumcount().to_numpy()
        place = first_copy + self._copies_met[first_copy] + copies_in_batch
        has_place = place < end[candidates]

        self._is_met[place[has_place]] = True
        np.add.at(self._copies_met, first_copy[has_place], 1)
        is_known = np.zeros(len(digests), bool)
        is_known[candidates[has_place]] = True
        return is_known

    def unmet(self) -> NDArray[np.int64]:
        """The ids of the stored rows that the file has not had, in order."""
        return np.sort(self._ids[~self._is_met])
