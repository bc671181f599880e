"""Refits some of the votes, on the scale of the fit to all of them."""

from dataclasses import replace

import numpy as np

from ranking.methods.comparisons import TINY, Bools, Comparisons, Floats, renumber, sums
from ranking.methods.paired import fit_paired


def refit(votes: Comparisons, strengths: Floats, reference: Bools) -> Floats:
    """Strengths from `votes` alone, shifted to match `strengths` on average over `reference`.

    All three are (models,). A model without votes gets NaN.
    """
    refitted = np.full(votes.models, np.nan)
    votes = votes.take(votes.count > 0)
    if not len(votes.a):
        return refitted
    present, sides = renumber(np.concatenate([votes.a, votes.b]), votes.models)
    a, b = np.split(sides, 2)
    fit = fit_paired(replace(votes, models=len(present), a=a, b=b))
    groups = fit.design.groups
    # The others keep a tiny weight, so that a group with no reference model is matched on all of its own.
    weight = np.where(reference[present] & ~fit.prior.unbounded, 1, TINY)
    difference = strengths[present] - fit.strengths
    shift = sums(groups, weight * difference, 0) / sums(groups, weight, 0)
    refitted[present] = fit.strengths + shift[groups]
    return refitted
