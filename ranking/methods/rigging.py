"""Tests whether a voter favours a model by more than honest taste explains."""

from dataclasses import dataclass

import numpy as np
import scipy

from ranking.methods.comparisons import Bools, Floats, Ints, sums

FEWEST_VOTES = 8
_LEAST_TASTE, _FIRST_TASTE = 0.25, 0.5  # log-odds


@dataclass(frozen=True, eq=False)
class Leanings:
    """One entry for each voter and target (a model or a provider) with enough votes to test."""

    voter: Ints
    target: Ints
    votes: Floats
    won: Floats  # the target's share of them
    expected: Floats  # and what the other voters' votes predict
    p_value: Floats


def leanings(voter: Ints, target: Ints, count: Floats, won: Floats, expected: Floats, fitted: Bools) -> Leanings:
    """From one entry for each side of each vote. `fitted` marks the votes that `expected` was fitted to."""
    targets = int(target.max(initial=0)) + 1
    keys, cell = np.unique(voter.astype(np.int64) * targets + target, return_inverse=True)
    residual, curvature = won - expected, expected * (1 - expected)
    n, wins, predicted, squares, information, own_surplus, own_information = (
        sums(cell, count * x, len(keys))
        for x in (1, won, expected, residual**2, curvature, residual * fitted, curvature * fitted)
    )
    others = np.maximum(sums(keys % targets, own_information, 0)[keys % targets] - own_information, 1e-3)
    # One Newton step takes the voter's own pull out of the target's strength.
    logit = scipy.special.logit(np.clip(predicted / n, 1e-6, 1 - 1e-6)) - np.clip(own_surplus / others, -3, 3)

    several = n >= 3
    rows = (wins[several], n[several], logit[several])
    ordinary = np.flatnonzero(several)[_p_values(*rows, _FIRST_TASTE**2 + 1 / others[several]) > 1e-3]
    taste = _taste((wins - predicted)[ordinary], squares[ordinary], information[ordinary], n[ordinary])
    tested = n >= FEWEST_VOTES
    p_values = _p_values(wins[tested], n[tested], logit[tested], taste**2 + 1 / others[tested])
    voters, aims = np.divmod(keys[tested], targets)
    return Leanings(voters, aims, n[tested], wins[tested] / n[tested], scipy.special.expit(logit[tested]), p_values)


def discoveries(p_values: Floats, rate: float) -> Bools:
    """Marks the tests that are significant at a false discovery rate of `rate` (Benjamini and Hochberg 1995)."""
    if not len(p_values):
        return np.zeros(0, bool)
    found: Bools = scipy.stats.false_discovery_control(p_values, method="bh") <= rate
    return found


def _taste(surplus: Floats, squares: Floats, information: Floats, n: Floats) -> float:
    """The spread of honest voters' views of a model, from how one voter's votes on it go together."""
    scale = information**2 * (1 - 1 / n)
    weight = scale / (information + _FIRST_TASTE**2 * information**2 + 1e-9) ** 2
    return float(np.sqrt(np.maximum(weight @ (surplus**2 - squares) / (weight @ scale + 1e-9), _LEAST_TASTE**2)))


def _p_values(wins: Floats, n: Floats, logit: Floats, variance: Floats) -> Floats:
    """Two-sided, from the likelihood ratio of a binomial whose logit has a normal error of this variance."""
    expected = n * scipy.special.expit(logit)
    wins = wins - np.clip(wins - expected, -0.5, 0.5)  # for continuity
    taste = np.zeros_like(logit)
    for _ in range(15):
        p = scipy.special.expit(logit + taste)
        taste += np.clip((wins - n * p - taste / variance) / (n * p * (1 - p) + 1 / variance), -1, 1)
    fitted = n * scipy.special.expit(logit + taste)
    deviance = (
        2 * (scipy.special.rel_entr(wins, fitted) + scipy.special.rel_entr(n - wins, n - fitted)) + taste**2 / variance
    )
    p_values: Floats = 2 * scipy.special.ndtr(-np.sqrt(np.maximum(deviance, 0)))
    return p_values
