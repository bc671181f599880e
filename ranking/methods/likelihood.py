"""The likelihood that Bradley-Terry and Davidson's model share.

A cell holds votes on one pair with the same features. Its logit is η = θ[first] - θ[second] + γ·z, and a win, a loss
and a tie have chances in the ratio exp(η/2) : exp(-η/2) : ν (Davidson 1970). With ν = 0 this is Bradley and Terry's
model (1952), in which a tie counts as half a win.

Parameters are θ, then γ, then log ν if ties are modelled. Every array has a last axis of r bootstrap rounds, which
are solved together; r is 1 for a single fit.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from ranking.methods.comparisons import LOSS, TIE, WIN, Bools, Floats, Ints, sums


@dataclass(frozen=True, eq=False)
class Tally:
    """What the likelihood needs of each cell's counts. All are (cells, r)."""

    net: Floats  # wins less losses
    total: Floats
    ties: Floats

    @classmethod
    def of(cls, counts: Floats) -> Self:
        """From counts by outcome, (3, cells, r) or (3, cells)."""
        counts = counts if counts.ndim == 3 else counts[..., None]
        return cls(counts[WIN] - counts[LOSS], counts[WIN] + counts[LOSS] + counts[TIE], counts[TIE])


@dataclass(frozen=True, eq=False)
class Forecast:
    """What some parameters expect of one vote in each cell."""

    lead: Floats  # P(win) - P(loss)
    tie: Floats | None  # P(tie), if ties are modelled

    @property
    def variance(self) -> Floats:
        """Of a vote scored 1, -1 or 0."""
        return (1 if self.tie is None else 1 - self.tie) - self.lead * self.lead


@dataclass(frozen=True, eq=False)
class Design:
    groups: Ints  # (models,) which models are linked by votes
    first: Ints  # (cells,)
    second: Ints  # (cells,)
    features: Floats  # (cells, k), quickest if each column is contiguous
    ties: bool

    @property
    def models(self) -> int:
        return len(self.groups)

    @property
    def effects(self) -> slice:
        """Where γ is among the parameters."""
        return slice(self.models, self.models + self.features.shape[1])

    @property
    def size(self) -> int:
        return int(self.effects.stop + self.ties)

    @cached_property
    def incidence(self) -> "sparse.csc_array[Any]":
        """(models, cells): 1 for a cell's first model and -1 for its second."""
        cells = len(self.first)
        signs = np.tile(np.array([1, -1], self.features.dtype), cells)
        rows = np.column_stack([self.first, self.second]).ravel()
        return sparse.csc_array((signs, rows, np.arange(0, 2 * cells + 1, 2, dtype=rows.dtype)), (self.models, cells))

    @cached_property
    def _pair_keys(self) -> Ints:
        return self.first.astype(np.intp) * self.models + self.second

    @cached_property
    def _involves(self) -> "sparse.csc_array[Any]":
        return abs(self.incidence)

    @cached_property
    def _contrasts(self) -> "sparse.csr_array[Any]":
        return self.incidence.T

    def take(self, cells: Bools) -> Self:
        return replace(self, first=self.first[cells], second=self.second[cells], features=self.features[cells])

    def logits(self, parameters: Floats) -> Floats:
        logits: Floats = self._contrasts @ parameters[: self.models]
        if self.features.size:
            logits += self.features @ parameters[self.effects]
        return logits

    def forecast(self, parameters: Floats) -> Forecast:
        half = self.logits(parameters / 2)
        lead = np.tanh(half)
        if not self.ties:
            return Forecast(lead, None)
        odds = np.exp(parameters[-1]) / (2 * np.cosh(half))
        return Forecast(lead / (1 + odds), odds / (1 + odds))

    def gradient(self, forecast: Forecast, tally: Tally) -> Floats:
        """Of the log-likelihood, (size, r)."""
        residual = tally.net - tally.total * forecast.lead
        parts = [self.incidence @ residual / 2, self.features.T @ residual / 2]
        if forecast.tie is not None:
            parts.append((tally.ties - tally.total * forecast.tie).sum(axis=0, keepdims=True))
        return np.concatenate(parts)

    def information_diagonal(self, forecast: Forecast, total: Floats) -> Floats:
        """The diagonal of `information` for every round, (size, r)."""
        curvature = total * forecast.variance
        parts = [self._involves @ curvature / 4, np.square(self.features).T @ curvature / 4]
        if forecast.tie is not None:
            parts.append((total * forecast.tie * (1 - forecast.tie)).sum(axis=0, keepdims=True))
        return np.concatenate(parts)

    def information(self, forecast: Forecast, total: Floats) -> Floats:
        """The negated Hessian of a single fit, (size, size)."""
        curvature = total * forecast.variance / 4
        if forecast.tie is None:
            return self.outer_sum(curvature)
        tied = total * forecast.tie
        return self.outer_sum(curvature, -tied * forecast.lead / 2, tied * (1 - forecast.tie))

    def outer_sum(self, logit: Floats, mixed: Floats | None = None, tie: Floats | None = None) -> Floats:
        """Carries each cell's 2×2 matrix in (η, log ν), given as three (cells, 1) arrays, over to the parameters."""
        m, effects = self.models, self.effects
        matrix = np.zeros((self.size, self.size))
        between = sums(self._pair_keys, logit[:, 0], m * m).reshape(m, m)
        between = between + between.T
        matrix[:m, :m] = np.diag(between.sum(axis=1)) - between
        for k, feature in enumerate(self.features.T, m):  # one at a time, to spare a large temporary
            weighted = feature * logit[:, 0]
            matrix[:m, k] = matrix[k, :m] = self.incidence @ weighted
            matrix[effects, k] = weighted @ self.features
        if mixed is not None and tie is not None:
            matrix[:-1, -1] = matrix[-1, :-1] = np.concatenate([self.incidence @ mixed, self.features.T @ mixed])[:, 0]
            matrix[-1, -1] = tie.sum()
        return matrix

    def pinned(self, information: Floats) -> Floats:
        """Makes `information` invertible by fixing each group's mean, which no vote can tell. It shrinks no gap."""
        m = self.models
        diagonal = np.diag(information)[:m]
        share = diagonal / sums(self.groups, diagonal, m)[self.groups]
        matrix = information.copy()
        matrix[:m, :m] += np.outer(diagonal, share) * (self.groups[:, None] == self.groups)
        return matrix
