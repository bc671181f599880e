"""Ranks, and ranges of ranks that hold for all models at once (Mogstad, Romano, Shaikh and Wilhelm 2024)."""

import numpy as np

from ranking.methods.comparisons import Floats, Ints

_EQUAL = 1e-7  # log-odds


def ranks(strengths: Floats) -> Ints:
    """1 for the best. Equal strengths share a rank."""
    ahead: Ints = len(strengths) - np.searchsorted(np.sort(strengths), strengths + _EQUAL)
    return 1 + ahead


def gap_errors(covariance: Floats) -> Floats:
    """The standard error of the gap between every two models."""
    variances = np.diag(covariance)
    errors: Floats = np.sqrt(np.maximum(variances[:, None] + variances - 2 * covariance, _EQUAL**2))
    return errors


def rank_ranges(strengths: Floats, draws: Floats, confidence: float) -> tuple[Ints, Ints]:
    """The best and worst rank of each model in one group, from (models, rounds) draws of the strengths.

    A gap counts as clear if it exceeds the largest error, among all gaps, that `confidence` of the rounds show.
    """
    errors = gap_errors(np.atleast_2d(np.cov(draws)))
    noise = (draws - draws.mean(axis=1, keepdims=True)).astype(np.float32)
    precision = (1 / errors).astype(np.float32)
    largest = np.zeros(draws.shape[1], np.float32)
    for model in range(len(strengths) - 1):
        scaled = np.abs(noise[model + 1 :] - noise[model]) * precision[model, model + 1 :, None]
        np.maximum(largest, scaled.max(axis=0), out=largest)
    clearly_above = strengths[:, None] - strengths > np.quantile(largest, confidence) * errors + _EQUAL
    return 1 + clearly_above.sum(axis=0), len(strengths) - clearly_above.sum(axis=1)
