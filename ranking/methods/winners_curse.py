"""Inference on an estimate that was picked for being the highest (Andrews, Kitagawa and McCloskey 2024)."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import scipy

from ranking.methods.comparisons import Floats


@dataclass(frozen=True)
class Corrected:
    estimate: float
    lower: float
    upper: float


def correct_for_selection(
    estimate: float,
    error: float,
    edges: Floats,
    earlier: tuple[float, float] | None = None,
    confidence: float = 0.95,
    hybrid: bool = True,
) -> Corrected:
    """A median-unbiased estimate, and its interval, given how the choice came out.

    `edges` are the values at which the chosen one would have changed places with each rival, all else equal. Given
    the choice, its estimate is a normal truncated to the nearest two. Inverting that alone gives absurd limits after
    a narrow win, so the hybrid also confines the truth to a band that holds for all variants at a tenth of the error
    rate. If the choice was made on an `earlier` estimate and error, from part of the votes, the truncation is
    blurred by what the later votes add (Fithian, Sun and Taylor 2014).
    """
    chosen_on, earlier_error = earlier or (estimate, error)
    floor = (min(float(edges[edges <= chosen_on].max(initial=-np.inf)), chosen_on - 1e-9) - estimate) / error
    ceiling = (float(edges[edges > chosen_on].min(initial=np.inf)) - estimate) / error
    blur = math.sqrt(max((earlier_error / error) ** 2 - 1, 1e-4)) if earlier else 0.0
    alpha = 1 - confidence
    spent = alpha / 10 if hybrid else 0.0
    band = NormalDist().inv_cdf((1 + (1 - spent) ** (1 / (len(edges) + 1))) / 2) if hybrid else 1e3

    def quantile_seen(truth: float) -> float:
        """Everything is in errors from the estimate."""
        if blur:
            return _blurred_cdf(-truth, floor - truth, ceiling - truth, blur, band)
        return _truncated_cdf(-truth, max(floor - truth, -band), min(ceiling - truth, band))

    def truth_at(quantile: float) -> float:
        return estimate + error * float(scipy.optimize.brentq(lambda t: quantile_seen(t) - quantile, -band, band))

    tail = (alpha - spent) / (1 - spent) / 2
    return Corrected(truth_at(0.5), truth_at(1 - tail), truth_at(tail))


def expected_maximum(count: int) -> float:
    """Of so many standard normals: 1.54 for 10, and 2.00 for 27."""
    x = np.linspace(0, 10, 4001)
    return float(np.trapezoid(1 - scipy.special.ndtr(x) ** count - scipy.special.ndtr(-x) ** count, x))


def _truncated_cdf(x: float, low: float, high: float) -> float:
    if not low < x < high:
        return float(x >= high)
    if x > 0:  # the lower tail is the one that can be computed precisely
        return 1 - _truncated_cdf(-x, -high, -low)
    below, at, above = map(float, scipy.special.log_ndtr([low, x, high]))
    return math.exp(at - above) * math.expm1(below - at) / math.expm1(below - above)


def _blurred_cdf(x: float, low: float, high: float, blur: float, band: float) -> float:
    """Of a normal within ±`band`, given that it lay between `low` and `high` after noise of size `blur` was added."""
    grid = np.linspace(-band, band, 2001)
    above, below = (grid - low) / blur, (grid - high) / blur
    above, below = np.where(below > 0, [-below, -above], [above, below])
    inside = scipy.special.log_ndtr(above)
    density = inside + np.log1p(1e-15 - np.exp(scipy.special.log_ndtr(below) - inside)) - grid**2 / 2
    weight = np.exp(density - density.max())
    mass = np.concatenate([[0], np.cumsum(weight[1:] + weight[:-1])])
    return float(np.interp(x, grid, mass / mass[-1]))
