"""A second opinion on a Bradley-Terry fit, from choix's independent solver."""

import numpy as np

from ranking.methods.comparisons import LOSS, WIN, Floats
from ranking.methods.paired import Fit


def difference_from_choix(fit: Fit) -> float:
    """The largest difference in strength. choix gets the same virtual votes, and a tally made afresh from the rows."""
    import choix  # slow to import, and needed only here

    votes, cells = fit.votes, fit.cells
    share = np.select([votes.outcome == WIN, votes.outcome == LOSS], [1.0, 0.0], 0.5)
    wins = np.zeros((votes.models, votes.models))
    np.add.at(wins, (votes.a, votes.b), votes.weighted_count * share)
    np.add.at(wins, (votes.b, votes.a), votes.weighted_count * (1 - share))
    wins[cells.first, cells.second] += fit.prior.needed[WIN]
    wins[cells.second, cells.first] += fit.prior.needed[LOSS]
    largest = 0.0
    for group in np.unique(fit.design.groups):
        members = np.flatnonzero(fit.design.groups == group)
        theirs: Floats = choix.ilsr_pairwise_dense(wins[np.ix_(members, members)], max_iter=10_000, tol=1e-10)
        difference = theirs - fit.strengths[members]
        largest = max(largest, float(np.abs(difference - difference.mean()).max()))
    return largest
