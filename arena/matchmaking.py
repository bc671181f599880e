"""Draws the two entrants of a battle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

import numpy as np

from ranking.methods.comparisons import Floats, Ints

FLOOR = 0.2  # of the draws are even
HEADROOM = 0.4  # a model's share of battles can go this far from the even share towards all of them
_SHARPNESS = 3
_PRIOR_PRECISION = 0.5  # of a strength, in log-odds: 245 points either way


@dataclass(frozen=True)
class Draw:
    """Who meets whom, with all that an audit needs to check the draw later."""

    models: tuple[str, str]  # side A, side B
    probability: float  # of this unordered pair
    eligible: tuple[str, ...]
    sampler: str


@dataclass(frozen=True, eq=False)
class Odds:
    """The chance of each unordered pair, as a symmetric matrix whose upper triangle sums to 1."""

    names: tuple[str, ...]
    chances: Floats
    sampler: str

    @classmethod
    def uniform(cls, names: Sequence[str]) -> Self:
        return cls(tuple(names), _normalised(np.ones((len(names), len(names)))), "uniform")

    @classmethod
    def informative(cls, names: Sequence[str], kin: Mapping[str, str], wins: Floats, order: Sequence[str]) -> Self:
        """Favours the pairs whose vote would most narrow the widest intervals.

        `wins[i, j]` is the votes, ties as half, that `order[i]` took from `order[j]`; it covers retired models too.
        Models with one `kin` are paired as if they were one model, so that variants share its battles.
        """
        units, unit_of = np.unique([kin.get(name, f"\n{name}") for name in order], return_inverse=True)
        members = (unit_of[:, None] == np.arange(len(units))).astype(float)
        rows = np.array([order.index(name) for name in names])
        present, unit = np.unique(unit_of[rows], return_inverse=True)
        if len(present) < 2:
            return cls(tuple(names), cls.uniform(names).chances, "informative")
        between = _capped(_normalised(_gains(members.T @ wins @ members, present) ** _SHARPNESS))

        need = 1 / ((wins + wins.T).sum(axis=1)[rows] + 10)  # within a family, the least measured goes first
        part, even_part = need / np.bincount(unit, need)[unit], 1 / np.bincount(unit)[unit]
        aimed = between[np.ix_(unit, unit)] * np.outer(part, part)
        return cls(
            tuple(names), (1 - FLOOR) * aimed + FLOOR * _normalised(np.outer(even_part, even_part)), "informative"
        )

    def draw(self, random: Random) -> Draw:
        """Each way round is equally likely."""
        running = np.cumsum(self.chances)
        a, b = divmod(int(np.searchsorted(running, random.random() * running[-1], side="right")), len(self.names))
        return Draw((self.names[a], self.names[b]), min(1.0, float(self.chances[a, b])), self.names, self.sampler)


def _gains(wins: Floats, present: Ints) -> Floats:
    """For each pair of the present models, how far one more vote would cut their variances, weighted by themselves."""
    wins = wins - np.diag(np.diag(wins))
    met, strength = wins + wins.T, np.zeros(len(wins))
    for _ in range(30):
        expected = (1 + np.tanh((strength[:, None] - strength) / 2)) / 2
        curvature = expected * (1 - expected)
        precision = np.diag((met * curvature).sum(axis=1) + _PRIOR_PRECISION) - met * curvature
        step = np.linalg.solve(precision, (wins - met * expected).sum(axis=1) - _PRIOR_PRECISION * strength)
        strength += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.01:
            break
    covariance, curvature = np.linalg.inv(precision)[np.ix_(present, present)], curvature[np.ix_(present, present)]
    # As on the board, scores are measured from the well-known models.
    known = 1 / (np.diag(covariance) - covariance.min() + 1e-9)
    centring = np.eye(len(present)) - known / known.sum()
    covariance = centring @ covariance @ centring.T
    reach = _of_gaps(covariance @ (np.diag(covariance)[:, None] * covariance))
    gains = curvature * reach / (1 + curvature * _of_gaps(covariance))
    relative: Floats = np.maximum(gains / gains.max(), 1e-6)
    return relative


def _of_gaps(matrix: Floats) -> Floats:
    """(e_i - e_j)·M·(e_i - e_j) for all pairs."""
    forms: Floats = np.diag(matrix)[:, None] + np.diag(matrix) - 2 * matrix
    return forms


def _capped(chances: Floats) -> Floats:
    even = 2 / len(chances)
    cap = even + (1 - even) * HEADROOM / (1 - FLOOR)
    for _ in range(30):
        scale = np.minimum(1, cap / chances.sum(axis=1)) ** 4
        chances = _normalised(chances * np.outer(scale, scale))
    # Scaling only approaches the cap; a little evenness makes sure of it.
    largest = chances.sum(axis=1).max()
    mix = (largest - cap) / (largest - even) if largest > cap + 1e-12 else 0
    capped: Floats = (1 - mix) * chances + mix * _normalised(np.ones_like(chances))
    return capped


def _normalised(weights: Floats) -> Floats:
    weights = weights - np.diag(np.diag(weights))
    chances: Floats = 2 * weights / weights.sum()
    return chances
