"""How the counts would vary had other votes, or other voters, been sampled.

Every independent unit gets a random positive weight with mean and variance 1 (Rubin's Bayesian bootstrap, 1981).
Unlike resampling rows, that never drops a rare model's only win, so every round has a solution.

A slot is one outcome in one cell: a place in counts of shape (3, cells), once they are flattened.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from ranking.methods.cells import Cells
from ranking.methods.comparisons import ALONE, LEAD, OUTCOMES, Bools, Floats, Ints, mirrored, renumber, sums
from ranking.methods.gamma import GammaSums
from ranking.methods.likelihood import Design, Forecast
from ranking.methods.paired import Fit

# Pooled clusters are still independent of one another, so the variance is the same, and its estimate is 1% noisier.
MOST_CLUSTERS = 8192
_CHECKSUM_RANGE = 1 << 24
_VIRTUAL_SHAPE = 0.5  # of the gamma distribution of a virtual vote's weight, as in Jeffreys' prior
_LEAST_VIRTUAL_WEIGHT = 1e-3  # the 2.5% point; any less only sends a round's unbeaten model further towards infinity
_TIED = np.array([0.0, 0.0, 1.0])  # by outcome


@dataclass(frozen=True, eq=False)
class Resampler:
    """Draws random counts for a fit: those of the votes that stand alone, plus those that move together in units."""

    total: Floats  # (3, cells) the weights of the votes that stand alone
    squares: Floats  # (3, cells) and their squares
    units: "sparse.csr_array[Any]"  # (slots, units): clusters first, then virtual votes
    clusters: int

    @classmethod
    def of(cls, fit: Fit) -> Self:
        """Sorts a fit's votes, real and virtual, into units and votes that stand alone."""
        votes = fit.votes
        cells = fit.cells
        units = _virtual_units(fit)
        if votes.cluster is None:
            alone = votes
            alone_slot = cells.slot
            clusters = 0
        else:
            together = votes.cluster != ALONE
            alone = votes.take(~together)
            alone_slot = cells.slot[~together]
            members = _cluster_units(
                cells, slot=cells.slot[together], count=votes.weighted_count[together], cluster=votes.cluster[together]
            )
            clusters = members.shape[1]
            units = sparse.hstack([members, units], format="csr")

        slots = cells.counts.size
        total = sums(alone_slot, alone.weighted_count, slots)
        squares = total if alone.weight is None else sums(alone_slot, alone.count * alone.weight**2, slots)
        return cls(
            total=total.reshape(OUTCOMES, -1), squares=squares.reshape(OUTCOMES, -1), units=units, clusters=clusters
        )

    @property
    def members(self) -> "sparse.csr_array[Any]":
        """Each cluster's votes, (slots, clusters)."""
        return self.units[:, : self.clusters]

    def take(self, cells: Bools) -> Self:
        """The resampler of the marked cells alone."""
        slots = np.flatnonzero(np.tile(cells, OUTCOMES))
        return replace(self, total=self.total[:, cells], squares=self.squares[:, cells], units=self.units[slots])

    @cached_property
    def _alone(self) -> GammaSums:
        """The sums of the weights of the votes that stand alone."""
        return GammaSums(self.total.ravel(), self.squares.ravel())

    def draw(self, random: np.random.Generator, rounds: int) -> Floats:
        """Counts for some rounds, (3, cells, rounds)."""
        virtual_units = self.units.shape[1] - self.clusters
        virtual_weights = random.standard_gamma(_VIRTUAL_SHAPE, (virtual_units, rounds), np.float32)
        virtual_weights = np.maximum(virtual_weights / _VIRTUAL_SHAPE, _LEAST_VIRTUAL_WEIGHT)
        cluster_weights = random.standard_exponential((self.clusters, rounds), np.float32)
        counts: Floats = self.units @ np.concatenate([cluster_weights, virtual_weights])
        self._alone.add_to(counts, random)
        return counts.reshape(OUTCOMES, -1, rounds)

    def unit_gradients(self, design: Design, forecast: Forecast) -> Floats:
        """Each unit's part of the gradient, (size, units)."""
        by_slot = (sparse.diags_array(residuals(forecast).ravel()) @ self.units).tocsr()
        by_cell = sum_over_outcomes(by_slot)
        strengths = (design.incidence @ by_cell).toarray()
        effects = (by_cell.T @ design.features).T
        if forecast.tie is None:
            return np.concatenate([strengths, effects])
        tie = self.units.T @ tie_residuals(forecast.tie).ravel()
        return np.concatenate([strengths, effects, tie[None]])

    def gradient_variance(self, design: Design, forecast: Forecast) -> Floats:
        """The covariance of the gradient under these weights, (size, size): the filling of the sandwich."""
        variance = self._variance_alone(design, forecast)
        gradients = self.unit_gradients(design, forecast)
        gradients[:, self.clusters :] /= np.sqrt(_VIRTUAL_SHAPE)  # a virtual weight has a variance of 1 / shape
        variance += gradients @ gradients.T
        return variance

    def _variance_alone(self, design: Design, forecast: Forecast) -> Floats:
        """The part of `gradient_variance` that comes from the votes that stand alone."""

        def by_cell(per_vote: Floats) -> Floats:
            totals: Floats = (self.squares * per_vote).sum(axis=0)
            return totals[:, None]

        logit = residuals(forecast)
        if forecast.tie is None:
            return design.outer_sum(by_cell(logit * logit))
        tie = tie_residuals(forecast.tie)
        return design.outer_sum(by_cell(logit * logit), mixed=by_cell(logit * tie), tie=by_cell(tie * tie))


def residuals(forecast: Forecast) -> Floats:
    """One vote's gradient in the logit η, (3, cells)."""
    gradient: Floats = (LEAD[:, None] - forecast.lead.T) / 2
    return gradient


def tie_residuals(tie_chance: Floats) -> Floats:
    """One vote's gradient in log ν, (3, cells)."""
    gradient: Floats = _TIED[:, None] - tie_chance.T
    return gradient


def sum_over_outcomes(by_slot: "sparse.csr_array[Any]") -> "sparse.csr_array[Any]":
    """Adds up each cell's wins, losses and ties: from (slots, units) to (cells, units)."""
    cells = by_slot.shape[0] // OUTCOMES
    by_cell: sparse.csr_array[Any] = by_slot[:cells] + by_slot[cells : 2 * cells] + by_slot[2 * cells :]
    return by_cell


def pooled(cluster: Ints, kind: Ints) -> Ints:
    """Renumbers each vote's cluster from 0, pooling clusters if there are more than `MOST_CLUSTERS`. All are (votes,).

    The order is that of a checksum of the kinds of vote that each cluster holds, so that its name plays no part.
    """
    present, cluster = renumber(cluster, int(cluster.max(initial=-1)) + 1)
    kinds = int(kind.max(initial=0)) + 1
    tags = np.random.default_rng(0).integers(_CHECKSUM_RANGE, size=kinds).astype(float)  # a fixed hash, not a draw
    checksum = sums(cluster, tags[kind], len(present)) % _CHECKSUM_RANGE
    place = np.empty(len(present), np.int32)
    place[np.argsort(checksum, kind="stable")] = np.arange(len(present)) % MOST_CLUSTERS
    return place[cluster]


def _cluster_units(cells: Cells, *, slot: Ints, count: Floats, cluster: Ints) -> "sparse.csr_array[Any]":
    """One unit for each pooled cluster, (slots, clusters), from arrays with one entry for each clustered row."""
    kind_of_slot = (np.arange(OUTCOMES)[:, None] * cells.pairs + cells.pair).ravel()  # its outcome and pair
    unit = pooled(cluster, kind_of_slot[slot])
    units = int(unit.max(initial=-1)) + 1
    return sparse.csr_array((count.astype(np.float32), (slot, unit)), shape=(cells.counts.size, units))


def _virtual_units(fit: Fit) -> "sparse.csr_array[Any]":
    """One unit for each part of each model's virtual vote (won, lost and tied), (slots, 3 × models)."""
    design = fit.design
    counts = fit.prior.resampled
    outcome, cell = np.nonzero(counts)
    owner = fit.prior.owner[cell]
    outcome_for_owner = mirrored(outcome, where=owner == design.second[cell])
    slot = outcome * len(design.first) + cell
    unit = owner * OUTCOMES + outcome_for_owner
    amount = counts[outcome, cell].astype(np.float32)
    return sparse.csr_array((amount, (slot, unit)), shape=(counts.size, OUTCOMES * design.models))
