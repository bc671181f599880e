"""Widens clustered intervals for what resampling cannot see when a few busy voters carry much of the weight.

A busy voter pulls the fit towards their own taste, which hides part of their deviation from it, and a variance that
rests on few voters is itself uncertain. Following Bell and McCaffrey (2002) and Imbens and Kolesár (2016), both are
worked out under a model in which one voter's votes are equally correlated. With many like voters the factor is 1.
"""

from statistics import NormalDist

import numpy as np
import scipy

from ranking.methods.comparisons import OUTCOMES, TINY, Floats
from ranking.methods.paired import Fit
from ranking.methods.resampling import Resampler, residuals, sum_over_outcomes

_FEWEST_DEGREES = 3
# A busy voter who is far out inflates the error and its estimate together, which thins the tails: in simulation,
# Satterthwaite's own degrees of freedom made 95% intervals cover 96.6%.
_SATTERTHWAITE_MULTIPLE = 2


def widening(fit: Fit, resampler: Resampler, confidence: float, refitted: bool) -> Floats:
    """The factor by which to widen each parameter's deviations, (size, 1).

    `refitted` says that the deviations come from the bootstrap, and not from the sandwich.
    """
    design = fit.design
    if not resampler.clusters:
        return np.ones((design.size, 1))
    involves = abs(design.incidence)
    sizes = (involves @ sum_over_outcomes(resampler.members)).toarray()
    correlation = _correlation(fit, resampler, sizes)

    # One row for each model, and a last one for the effects, which rest on all votes.
    sizes = np.vstack([sizes, sizes.sum(axis=0) / 2])  # every vote is counted under both of its models
    alone = np.append(involves @ resampler.total.sum(axis=0), resampler.total.sum())[:, None]
    understatement, degrees = _bias_and_degrees(sizes, alone, correlation=correlation, refitted=refitted)

    factor = student_factor(understatement, degrees, confidence)
    row_of_parameter = np.minimum(np.arange(design.size), design.models)
    by_parameter: Floats = np.take(factor, row_of_parameter, axis=0)
    return by_parameter


def student_factor(variance_ratio: Floats, degrees: Floats, confidence: float) -> Floats:
    """How much wider Student's interval is, at so many times the variance, than a normal one."""
    tail = (1 + confidence) / 2
    t_quantile = scipy.special.stdtrit(np.maximum(degrees, _FEWEST_DEGREES), tail)
    factor: Floats = np.sqrt(variance_ratio) * t_quantile / NormalDist().inv_cdf(tail)
    return factor


def _correlation(fit: Fit, resampler: Resampler, sizes: Floats) -> float:
    """The correlation between two votes of one cluster on one model, from their number, (models, clusters).

    It solves: clustered variance / independent variance = 1 + correlation × the other votes in a vote's cluster.
    """
    counts = resampler.members.sum(axis=1).reshape(OUTCOMES, -1)
    independent_variance = 2 * (counts * residuals(fit.forecast) ** 2).sum()  # a vote moves two strengths
    gradients = resampler.unit_gradients(fit.design, fit.forecast)[: fit.design.models, : resampler.clusters]
    clustered_variance = np.square(gradients).sum()
    other_votes = np.square(sizes).sum() / sizes.sum() - 1
    if min(other_votes, independent_variance) > TINY:
        design_effect = clustered_variance / independent_variance
        return float(np.clip((design_effect - 1) / other_votes, 0, 1))
    return 0.0


def _bias_and_degrees(sizes: Floats, alone: Floats, *, correlation: float, refitted: bool) -> tuple[Floats, Floats]:
    """The ratio of the true variance to the one that resampling sees, and the degrees of freedom. Both are (rows, 1).

    `sizes`, (rows, clusters), counts the votes in each cluster, and `alone`, (rows, 1), those in none. Variances are
    in units of one vote's.
    """
    leverage = sizes / (sizes.sum(axis=1, keepdims=True) + alone)
    variance = sizes * (1 + correlation * np.maximum(sizes - 1, 0))
    total_variance = variance.sum(axis=1, keepdims=True) + alone

    # What is left of each cluster's variance in its residual, once the fit has moved towards it.
    seen = variance * (1 - 2 * leverage) + leverage**2 * total_variance
    if refitted:
        seen = seen / (1 + leverage)
    total_seen = seen.sum(axis=1, keepdims=True) + alone

    degrees = _SATTERTHWAITE_MULTIPLE * total_seen**2 / (np.square(seen).sum(axis=1, keepdims=True) + TINY)
    return total_variance / total_seen, degrees
