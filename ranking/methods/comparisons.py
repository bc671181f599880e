"""Votes as arrays, which is how every method takes them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

WIN, LOSS, TIE = 0, 1, 2  # for side A
ALONE = -1  # the cluster of a vote that is independent of all others


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Each of n rows stands for `count` identical votes."""

    models: int
    a: Ints  # (n,)
    b: Ints  # (n,)
    outcome: Ints  # (n,) WIN, LOSS or TIE
    count: Floats  # (n,)
    weight: Floats | None = None  # (n,) of each vote; 1 if absent
    features: Floats | None = None  # (n, k), each positive where it is side A that has more of it
    cluster: Ints | None = None  # (n,) votes with one number are resampled together

    @property
    def weighted_count(self) -> Floats:
        return self.count if self.weight is None else self.count * self.weight

    def votes_by_model(self) -> Floats:
        return sums(self.a, self.count, self.models) + sums(self.b, self.count, self.models)

    def take(self, rows: Ints | Bools) -> Self:
        arrays: dict[str, Any] = {name: v[rows] for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)


def sums(index: Ints, values: Floats | Bools, size: int) -> Floats:
    """The total of `values` for each number from 0 to `size` - 1 in `index`."""
    return np.bincount(index, values, minlength=size).astype(float, copy=False)


def renumber(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them: `np.unique` for keys below `size`, unsorted."""
    present = np.zeros(size, bool)
    present[keys] = True
    return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[keys]
