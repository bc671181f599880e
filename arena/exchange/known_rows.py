"""Matches a file's rows, one to one, with the equal rows that its source already has."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.store.imported_rows import Digests

_ROWS_AT_ONCE = 50_000


class KnownRows:
    """Equal votes can be cast twice, so a row that is known once accounts for only the first of its copies."""

    def __init__(self, digests: Digests) -> None:
        self._digests = np.sort(digests)
        self._copies_met = np.zeros(len(digests), np.int32)  # kept at the place of each digest's first copy

    @property
    def met(self) -> int:
        return int(self._copies_met.sum())

    @property
    def unmet(self) -> int:
        return len(self._digests) - self.met

    def only_met(self) -> Self:
        """The rows that have been met so far, to be matched anew."""
        return type(self)(np.repeat(self._digests, self._copies_met))

    def meet(self, digests: Digests) -> NDArray[np.bool_]:
        """Marks which of these further rows are known."""
        is_known = np.zeros(len(digests), bool)
        for start in range(0, len(digests), _ROWS_AT_ONCE):
            found = self._find(digests[start : start + _ROWS_AT_ONCE])
            is_known[start + found] = True
        return is_known

    def _find(self, digests: Digests) -> NDArray[np.intp]:
        """The positions of the digests that have a copy left, which each then uses up."""
        first_copy = np.searchsorted(self._digests, digests, side="left")
        copies = np.searchsorted(self._digests, digests, side="right") - first_copy
        candidates = np.flatnonzero(copies)
        places = first_copy[candidates]
        ahead_of_it = pd.Series(places).groupby(places).cumcount().to_numpy()
        has_copy = self._copies_met[places] + ahead_of_it < copies[candidates]
        np.add.at(self._copies_met, places[has_copy], 1)
        return candidates[has_copy]
