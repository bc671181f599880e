"""A Bradley-Terry fit that always exists, for choosing which votes to gather next."""

import numpy as np

from ranking.methods.comparisons import WIN, Comparisons, Floats
from ranking.methods.paired import fit_paired


def fit_shrunk(wins: Floats, virtual_ties: float) -> tuple[Floats, Floats]:
    """The strengths, (models,), and their covariance, after each model has also tied with one of strength zero.

    `wins[i, j]` is the votes, ties as half, that model i took from model j. A model can have none.
    """
    models = len(wins)
    with_reference = np.pad(wins, (0, 1), constant_values=virtual_ties / 2)
    np.fill_diagonal(with_reference, 0)
    winner, loser = np.nonzero(with_reference)
    fit = fit_paired(Comparisons(models + 1, winner, loser, np.full(len(winner), WIN), with_reference[winner, loser]))
    strengths: Floats = fit.strengths[:models] - fit.strengths[models]
    return strengths, np.linalg.inv(fit.information[:models, :models])
