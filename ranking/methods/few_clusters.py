"""Widens clustered intervals for what resampling cannot see when a few busy voters carry much of the weight.

A busy voter pulls the fit towards their own taste, which hides part of their deviation from it, and a variance that
rests on few voters is itself uncertain. Following Bell and McCaffrey (2002) and Imbens and Kolesár (2016), both are
worked out under a model in which one voter's votes are equally correlated. With many like voters the factor is 1.
"""

from statistics import NormalDist

import numpy as np
import scipy

from ranking.methods.comparisons import Floats
from ranking.methods.paired import Fit
from ranking.methods.resampling import Resampler

_FEWEST_DEGREES = 3


def widening(fit: Fit, resampler: Resampler, confidence: float, refitted: bool) -> Floats:
    """The factor for each parameter's deviations, (size, 1). `refitted` is for the bootstrap, not the sandwich."""
    design, m = fit.design, fit.design.models
    if not resampler.clusters:
        return np.ones((design.size, 1))
    members = resampler.units[:, : resampler.clusters]
    involves, cells = abs(design.incidence), len(design.first)
    sizes = (involves @ (members[:cells] + members[cells : 2 * cells] + members[2 * cells :])).toarray()
    residuals = resampler.residuals(fit.forecast)
    together = members.sum(axis=1).reshape(3, -1)
    independent = 2 * (together * residuals**2).sum()
    clustered = np.square(resampler.unit_gradients(design, fit.forecast)[:m, : resampler.clusters]).sum()
    excess = np.square(sizes).sum() / sizes.sum() - 1
    correlation = (
        float(np.clip((clustered / independent - 1) / excess, 0, 1)) if min(excess, independent) > 1e-9 else 0.0
    )

    # One row for each model, and a last one for the effects, which rest on all votes.
    alone = np.append(involves @ resampler.total.sum(axis=0), resampler.total.sum())[:, None]
    sizes = np.vstack([sizes, sizes.sum(axis=0) / 2])
    share = sizes / (sizes.sum(axis=1, keepdims=True) + alone)
    variance = sizes * (1 + correlation * np.maximum(sizes - 1, 0))
    total = variance.sum(axis=1, keepdims=True) + alone
    seen = (variance * (1 - 2 * share) + share**2 * total) / (1 + share * refitted)
    all_seen = seen.sum(axis=1, keepdims=True) + alone
    hidden = total / all_seen
    # Twice Satterthwaite's. A busy voter who is far out inflates the error and its estimate together, which thins
    # the tails: in simulation his own figure made 95% intervals cover 96.6%.
    degrees = 2 * all_seen**2 / (np.square(seen).sum(axis=1, keepdims=True) + 1e-9)
    tail = (1 + confidence) / 2
    factor = (
        np.sqrt(hidden) * scipy.special.stdtrit(np.maximum(degrees, _FEWEST_DEGREES), tail) / NormalDist().inv_cdf(tail)
    )
    widening: Floats = np.take(factor, np.minimum(np.arange(design.size), m), axis=0)
    return widening
