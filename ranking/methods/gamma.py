"""Draws many gamma variates at once, which is most of the work of a bootstrap over votes."""

from functools import cache
from statistics import NormalDist

import numpy as np

from ranking.methods.comparisons import Floats, Ints

_FEWEST_TO_APPROXIMATE = 5000  # variates a round; fewer are drawn exactly in no time
_LEAST_SHAPE = 4  # from here on, the approximation's mean and variance are within 0.5%
_NORMAL_BITS = 12


class GammaSums:
    """For each of some slots, the sum of its votes' exponential weights, which has a gamma distribution.

    Where there are many, one of large shape is drawn as the cube of a normal variate (Wilson and Hilferty 1931), and
    that from a table of quantiles. It takes a fifth of the time.
    """

    def __init__(self, mean: Floats, variance: Floats) -> None:
        """Both are (slots,), with 0 for an empty slot."""
        filled = mean > 0
        variance = np.where(filled, variance, 1)
        shape = mean**2 / variance
        large = (shape >= _LEAST_SHAPE) & (filled.sum() >= _FEWEST_TO_APPROXIMATE)

        self._exact: Ints = np.flatnonzero(filled & ~large)
        self._shape = _column(shape[self._exact])
        self._scale = _column(variance[self._exact] / mean[self._exact])

        self._approximates = bool(large.any())
        root = np.cbrt(mean) * large  # which makes the other slots' cubes 0
        spread = 1 / (3 * np.sqrt(np.maximum(shape, _LEAST_SHAPE)))
        self._root_mean = _column(root * (1 - spread**2))
        self._root_spread = _column(root * spread)

    def add_to(self, counts: Floats, random: np.random.Generator) -> None:
        """Adds a draw to each of the `counts`, (slots, rounds)."""
        rounds = counts.shape[1]
        counts[self._exact] += self._scale * random.standard_gamma(self._shape, (len(self._exact), rounds), np.float32)
        if self._approximates:
            root = _normal_quantiles().take(random.integers(2**_NORMAL_BITS, size=counts.shape))
            root *= self._root_spread
            root += self._root_mean
            counts += root * root * root


def _column(values: Floats) -> Floats:
    return values.astype(np.float32)[:, None]


@cache
def _normal_quantiles() -> Floats:
    """Equally likely values with a mean of 0 and a variance of 1."""
    count = 2**_NORMAL_BITS
    quantiles = np.array([NormalDist().inv_cdf((place + 0.5) / count) for place in range(count)])
    scaled: Floats = (quantiles / quantiles.std()).astype(np.float32)
    return scaled
