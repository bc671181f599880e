"""Fits Bradley-Terry or Davidson's model to votes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ranking.methods.cells import Cells, collapse
from ranking.methods.comparisons import Bools, Comparisons, Floats, Ints, sums
from ranking.methods.likelihood import Design, Forecast, Tally
from ranking.methods.newton import maximise
from ranking.methods.prior import Prior, virtual_votes


class ConfoundedError(Exception):
    """Some features cannot be told apart from the models' strengths, or from the features before them."""

    def __init__(self, features: list[int]) -> None:
        super().__init__(features)
        self.features = features


@dataclass(frozen=True, eq=False)
class Fit:
    votes: Comparisons
    cells: Cells
    prior: Prior
    parameters: Floats  # (size, 1)
    converged: bool
    smoothed: bool  # an effect had no finite estimate, so every model was given a virtual vote

    @property
    def design(self) -> Design:
        return self.cells.design

    @property
    def strengths(self) -> Floats:
        return self.parameters[: self.design.models, 0]

    @cached_property
    def forecast(self) -> Forecast:
        return self.design.forecast(self.parameters)

    @cached_property
    def information(self) -> Floats:
        return self.design.information(self.forecast, Tally.of(self.cells.counts + self.prior.needed).total)


def fit_paired(votes: Comparisons, ties: bool = False) -> Fit:
    """Plain maximum likelihood wherever it exists. `ties` chooses Davidson's model."""
    cells = collapse(votes, ties)
    design, prior = cells.design, virtual_votes(cells)
    start = None
    if design.features.size:
        _check_identifiable(cells)
        start = _start_without_features(cells, prior)
    parameters, converged = maximise(design, Tally.of(cells.counts + prior.needed), start)
    smoothed = ties and not converged  # no ties at all, say, or nothing else
    if smoothed:
        prior = replace(prior, needed=prior.resampled)
        parameters, converged = maximise(design, Tally.of(cells.counts + prior.needed))
    return Fit(votes, cells, prior, parameters, converged, smoothed)


def _check_identifiable(cells: Cells) -> None:
    design, m = cells.design, cells.design.models
    gram = design.pinned(replace(design, ties=False).outer_sum(cells.counts.sum(axis=0)[:, None]))
    left = gram[m:, m:] - gram[m:, :m] @ np.linalg.solve(gram[:m, :m], gram[:m, m:])
    confounded = []
    for k in range(len(left)):
        if left[k, k] <= 1e-9 * gram[m + k, m + k]:
            confounded.append(k)
        else:
            left = left - np.outer(left[k], left[k]) / left[k, k]
    if confounded:
        raise ConfoundedError(confounded)


def _start_without_features(cells: Cells, prior: Prior) -> Floats:
    """A fit to the pairs alone is almost free, and saves Newton steps over every vote."""
    design = cells.design
    plain = Design(design.groups, cells.first, cells.second, np.zeros((cells.pairs, 0)), ties=False)
    start = np.zeros((design.size, 1))
    start[: design.models] = maximise(plain, Tally.of(cells.pair_counts() + prior.needed[:, : cells.pairs]))[0]
    return start


def centred(strengths: Floats, groups: Ints, reference: Bools) -> Floats:
    """Shifts each group in (models, r) strengths so that its `reference` models average zero; all, if it has none."""
    reference = reference | (sums(groups, reference, len(groups))[groups] == 0)
    totals = np.zeros_like(strengths)
    np.add.at(totals, groups[reference], strengths[reference])
    means: Floats = totals[groups] / sums(groups, reference, len(groups))[groups, None]
    return strengths - means
