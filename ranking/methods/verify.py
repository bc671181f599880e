"""A second opinion on a Bradley-Terry fit, from choix's independent solver."""

import numpy as np
from numpy.typing import NDArray

from ranking.methods.comparisons import LOSS, WIN, Floats
from ranking.methods.paired import Fit

_CHOIX_STEPS = 10_000
_CHOIX_TOLERANCE = 1e-10


def difference_from_choix(fit: Fit) -> float:
    """The largest difference between a strength in `fit` and the one that choix finds."""
    import choix  # slow to import, and needed only here

    wins = _wins(fit)
    largest = 0.0
    for group in np.unique(fit.design.groups):
        members = np.flatnonzero(fit.design.groups == group)
        own_wins = wins[np.ix_(members, members)]
        theirs: Floats = choix.ilsr_pairwise_dense(own_wins, max_iter=_CHOIX_STEPS, tol=_CHOIX_TOLERANCE)
        difference = theirs - fit.strengths[members]
        largest = max(largest, float(np.abs(difference - difference.mean()).max()))
    return largest


def _wins(fit: Fit) -> NDArray[np.float64]:
    """How often each model beat each other, (models, models), with a tie as half a win.

    The virtual votes are the fit's own, but the rest is tallied afresh from the rows, which also checks the cells.
    """
    votes = fit.votes
    share = np.select([votes.outcome == WIN, votes.outcome == LOSS], [1.0, 0.0], default=0.5)
    wins = np.zeros((votes.models, votes.models))
    np.add.at(wins, (votes.a, votes.b), votes.weighted_count * share)
    np.add.at(wins, (votes.b, votes.a), votes.weighted_count * (1 - share))
    wins[fit.cells.first, fit.cells.second] += fit.prior.needed[WIN]
    wins[fit.cells.second, fit.cells.first] += fit.prior.needed[LOSS]
    return wins
