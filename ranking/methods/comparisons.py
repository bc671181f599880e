"""Votes as arrays, which is how every method takes them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

WIN, LOSS, TIE = 0, 1, 2  # for side A
OUTCOMES = 3
LEAD = np.array([1.0, -1.0, 0.0])  # by outcome: one vote's wins less its losses
ALONE = -1  # the cluster of a vote that is independent of all others
TINY = 1e-9  # as good as zero: keeps a divisor positive, and lets a comparison overlook rounding
_MOST_SPARSE = 10  # possible keys for each one given: past this, sorting them costs less than a table of all


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Votes between numbered models. Each of the n rows stands for `count` identical votes."""

    models: int
    a: Ints  # (n,) the model on side A
    b: Ints  # (n,) and on side B
    outcome: Ints  # (n,) WIN, LOSS or TIE
    count: Floats  # (n,)
    weight: Floats | None = None  # (n,) of each vote; 1 if absent
    features: Floats | None = None  # (n, features), each positive where it is side A that has more of it
    cluster: Ints | None = None  # (n,) votes with one number are resampled together

    @property
    def weighted_count(self) -> Floats:
        """What each row counts for in a fit, (n,)."""
        return self.count if self.weight is None else self.count * self.weight

    def votes_by_model(self) -> Floats:
        """How many votes each model took part in, unweighted, (models,)."""
        return self.by_model(self.count)

    def by_model(self, values: Floats, sign: int = 1) -> Floats:
        """Each model's total of the rows' values, which take this sign where it is on side B, (models,)."""
        return sums(self.a, values, self.models) + sign * sums(self.b, values, self.models)

    def take(self, rows: Ints | Bools) -> Self:
        """Only these rows, with the models numbered as before."""
        places = np.flatnonzero(rows) if rows.dtype == bool else rows  # found once, and not for each array
        arrays: dict[str, Any] = {
            name: value[places] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, **arrays)


def mirrored(outcome: Ints, where: Bools) -> Ints:
    """The outcomes as the other side sees them, in the marked rows: a win is a loss, and a loss a win."""
    swapped: Ints = outcome ^ (where & (outcome != TIE))  # WIN and LOSS differ only in the last bit
    return swapped


def sums(index: Ints, values: Floats | Bools, size: int) -> Floats:
    """The total of `values` for each number in `index`, counting from 0.

    The result has at least `size` entries, so a `size` of 0 means as many as `index` needs.
    """
    return np.bincount(index, values, minlength=size).astype(float, copy=False)


def renumber(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them.

    This is `np.unique` without the cost of sorting, for keys below `size`.
    """
    present = np.zeros(size, bool)
    present[keys] = True
    place = np.cumsum(present, dtype=np.int32) - 1
    return np.flatnonzero(present), place[keys]


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """As `renumber`, for any keys from 0 up. They are sorted only if that is quicker."""
    size = int(keys.max(initial=0)) + 1
    if size <= _MOST_SPARSE * len(keys):
        return renumber(keys, size)
    return np.unique(keys, return_inverse=True)
