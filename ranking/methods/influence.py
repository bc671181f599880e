"""Finds few votes whose removal swaps two models (Huang, Shen, Wei and Broderick 2025)."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ranking.methods.comparisons import Comparisons, Floats
from ranking.methods.paired import Fit, fit_paired
from ranking.methods.resampling import Resampler

_MOST_PASSES = 25


def votes_to_flip(fit: Fit, above: int, below: int) -> Comparisons | None:
    """Counts of the votes to drop for a refit to put `below` ahead, or None if no such set is found.

    Dropping a vote moves the gap by about -c·H⁻¹·x·(y - p). The most influential go first, the influences are
    recomputed after each refit, and the last batch is trimmed by bisection.
    """
    cells = fit.cells
    outcome, pair = np.divmod(np.arange(cells.counts.size), cells.pairs)
    whole = Comparisons(fit.design.models, cells.first[pair], cells.second[pair], outcome, cells.counts.ravel())
    left = whole.count

    def refit(count: Floats) -> Fit | None:
        """None if the two models are no longer linked."""
        votes = replace(whole, count=count).take(count > 0)
        if not votes.votes_by_model().all():
            return None
        result = fit_paired(votes)
        return result if result.design.groups[above] == result.design.groups[below] else None

    def flipped(result: Fit | None) -> bool:
        return result is None or bool(result.strengths[above] < result.strengths[below] - 1e-9)

    current = fit
    for _ in range(_MOST_PASSES):
        batch, without = _next_batch(fit, current, left, above, below)
        result = refit(without(batch))
        if result is None or flipped(result):
            break
        current, left = result, without(batch)
    else:
        return None
    count = without(bisect_left(range(batch), True, key=lambda votes: flipped(refit(without(votes)))))
    return None if refit(count) is None else replace(whole, count=whole.count - count)


def _next_batch(fit: Fit, current: Fit, left: Floats, above: int, below: int) -> tuple[int, Callable[[int], Floats]]:
    """How many more votes should close the gap, and the counts that are left once any number have gone."""
    contrast = np.zeros((fit.design.models, 1))
    contrast[[above, below], 0] = 1, -1
    pull = fit.design.logits(np.linalg.solve(current.design.pinned(current.information), contrast))
    influence = (Resampler.residuals(fit.design.forecast(current.parameters)) * pull.T).ravel()
    order = np.argsort(-influence, kind="stable")[: np.count_nonzero(influence > 0)]
    reach, dropped = (np.concatenate([[0], np.cumsum(x)]) for x in (left[order] * influence[order], left[order]))

    def without(votes: int) -> Floats:
        count = left.copy()
        count[order] -= np.clip(votes - dropped[:-1], 0, left[order])
        return count

    gap = current.strengths[above] - current.strengths[below]
    return int(min(np.interp(gap, reach, dropped), dropped[-1] / 2)) + 1, without
