"""How the counts would vary had other votes, or other voters, been sampled.

Every independent unit gets a random positive weight with mean and variance 1 (Rubin's Bayesian bootstrap, 1981).
Unlike resampling rows, that never drops a rare model's only win, so every round has a solution.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from ranking.methods.comparisons import ALONE, Bools, Floats, Ints, renumber, sums
from ranking.methods.likelihood import Design, Forecast
from ranking.methods.paired import Fit

# Pooled clusters are still independent of one another, so the variance is the same, and its estimate is 1% noisier.
MOST_CLUSTERS = 8192
_VIRTUAL_SHAPE = 0.5
_LEAST_VIRTUAL_WEIGHT = 1e-3  # the 2.5% point; any less only sends a round's unbeaten model further towards infinity
_LEAD = np.array([1.0, -1.0, 0.0])[:, None]  # by outcome
_TIED = np.array([0.0, 0.0, 1.0])[:, None]


@dataclass(frozen=True, eq=False)
class Resampler:
    """Counts are (3, cells), or flattened to slots: the votes that stand alone, plus those that move in units."""

    total: Floats  # the weights of the votes that stand alone
    squares: Floats  # and their squares
    units: "sparse.csr_array[Any]"  # (slots, units): clusters first, then virtual votes
    clusters: int

    @classmethod
    def of(cls, fit: Fit) -> Self:
        votes, cells = fit.votes, fit.cells
        slots = cells.counts.size
        alone, alone_slot = votes, cells.slot
        units = _virtual_units(fit)
        clusters = 0
        if votes.cluster is not None:
            together = votes.cluster != ALONE
            alone, alone_slot = votes.take(~together), cells.slot[~together]
            slot, count = cells.slot[together], votes.weighted_count[together]
            kind = np.arange(3)[:, None] * cells.pairs + cells.pair
            cluster = pooled(votes.cluster[together], kind.ravel()[slot])
            clusters = int(cluster.max(initial=-1)) + 1
            members = sparse.csr_array((count.astype(np.float32), (slot, cluster)), (slots, clusters))
            units = sparse.hstack([members, units], format="csr")
        total = sums(alone_slot, alone.weighted_count, slots)
        squares = total if alone.weight is None else sums(alone_slot, alone.count * alone.weight**2, slots)
        return cls(total.reshape(3, -1), squares.reshape(3, -1), units, clusters)

    def take(self, cells: Bools) -> Self:
        units = self.units[np.flatnonzero(np.tile(cells, 3))]
        return replace(self, total=self.total[:, cells], squares=self.squares[:, cells], units=units)

    @cached_property
    def _gamma(self) -> tuple[Ints, Floats, Floats]:
        """The filled slots, with the shape and scale of the sum of their votes' weights."""
        filled = np.flatnonzero(self.total)
        total, squares = self.total.ravel()[filled, None], self.squares.ravel()[filled, None]
        return filled, (total**2 / squares).astype(np.float32), (squares / total).astype(np.float32)

    def draw(self, random: np.random.Generator, rounds: int) -> Floats:
        """Counts for some rounds, (3, cells, rounds)."""
        virtual = random.standard_gamma(_VIRTUAL_SHAPE, (self.units.shape[1] - self.clusters, rounds), np.float32)
        weights = [
            random.standard_exponential((self.clusters, rounds), np.float32),
            np.maximum(virtual / _VIRTUAL_SHAPE, _LEAST_VIRTUAL_WEIGHT),
        ]
        counts: Floats = self.units @ np.concatenate(weights)
        filled, shape, scale = self._gamma
        counts[filled] += scale * random.standard_gamma(shape, (len(filled), rounds), np.float32)
        return counts.reshape(3, -1, rounds)

    @staticmethod
    def residuals(forecast: Forecast) -> Floats:
        """One vote's gradient in η, by outcome and cell."""
        residuals: Floats = (_LEAD - forecast.lead.T) / 2
        return residuals

    def unit_gradients(self, design: Design, forecast: Forecast) -> Floats:
        """Each unit's part of the gradient, (size, units)."""
        cells = len(design.first)
        scaled = (sparse.diags_array(self.residuals(forecast).ravel()) @ self.units).tocsr()
        by_cell = scaled[:cells] + scaled[cells : 2 * cells] + scaled[2 * cells :]
        parts = [(design.incidence @ by_cell).toarray(), (by_cell.T @ design.features).T]
        if forecast.tie is not None:
            parts.append((self.units.T @ (_TIED - forecast.tie.T).ravel())[None])
        return np.concatenate(parts)

    def gradient_variance(self, design: Design, forecast: Forecast) -> Floats:
        """Of the gradient under these weights, (size, size): the filling of the sandwich."""
        logit = self.residuals(forecast)
        tie = None if forecast.tie is None else _TIED - forecast.tie.T
        products = [logit * logit] if tie is None else [logit * logit, logit * tie, tie * tie]
        variance = design.outer_sum(*((self.squares * product).sum(axis=0)[:, None] for product in products))
        gradients = self.unit_gradients(design, forecast)
        gradients[:, self.clusters :] /= np.sqrt(_VIRTUAL_SHAPE)
        variance += gradients @ gradients.T
        return variance


def pooled(cluster: Ints, kind: Ints) -> Ints:
    """Numbers clusters from 0 by a checksum of the kinds of vote they hold, so that their names play no part."""
    present, cluster = renumber(cluster, int(cluster.max(initial=-1)) + 1)
    tags = np.random.default_rng(0).integers(1 << 24, size=int(kind.max(initial=0)) + 1).astype(float)
    checksum = sums(cluster, tags[kind], len(present)) % (1 << 24)
    place = np.empty(len(present), np.int32)
    place[np.argsort(checksum, kind="stable")] = np.arange(len(present)) % MOST_CLUSTERS
    return place[cluster]


def _virtual_units(fit: Fit) -> "sparse.csr_array[Any]":
    """One unit for each part of each model's virtual vote: won, lost and tied."""
    prior, design = fit.prior, fit.design
    outcome, cell = np.nonzero(prior.resampled)
    owner = prior.owner[cell]
    for_owner = np.where((owner == design.second[cell]) & (outcome < 2), 1 - outcome, outcome)
    return sparse.csr_array(
        (
            prior.resampled[outcome, cell].astype(np.float32),
            (outcome * len(design.first) + cell, owner * 3 + for_owner),
        ),
        (prior.resampled.size, 3 * design.models),
    )
