"""Tests whether a voter favours a model by more than honest taste explains.

A record is one voter's votes on one target, which is a model or a provider. A taste is how far an honest voter's view
of a target lies from the common one, in log-odds.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from ranking.methods.comparisons import TINY, Bools, Floats, Ints, sums

FEWEST_VOTES = 8  # for a record to be tested
_FEWEST_VOTES_FOR_TASTE = 3  # for a record to help estimate the spread of tastes
_GUESSED_SPREAD = 0.5  # of tastes, until it is estimated
_LEAST_SPREAD = 0.25
_OUTLIER_P_VALUE = 1e-3  # a record this unlikely may be rigged, and must not pass for taste
_LEAST_INFORMATION = 1e-3  # for a target on which nobody else voted
_LEAST_SHARE = 1e-6  # keeps a logit finite
_LARGEST_OWN_PULL = 3  # log-odds
_CONTINUITY_CORRECTION = 0.5  # votes
_NEWTON_STEPS = 15
_LONGEST_STEP = 1  # log-odds


@dataclass(frozen=True, eq=False)
class Leanings:
    """The result of the test, with one entry for each record that has enough votes."""

    voter: Ints
    target: Ints
    votes: Floats
    won: Floats  # the target's share of them
    expected: Floats  # and what the other voters' votes predict
    p_value: Floats


@dataclass(frozen=True, eq=False)
class _Records:
    """Totals over each record's votes. All are (records,)."""

    voter: Ints
    target: Ints
    votes: Floats
    wins: Floats
    surplus: Floats  # wins beyond what the fit predicts
    squared_residuals: Floats
    information: Floats
    logit: Floats  # of a win, as the other voters predict it
    others_information: Floats  # the inverse of that logit's variance

    @classmethod
    def of(cls, *, voter: Ints, target: Ints, count: Floats, won: Floats, expected: Floats, fitted: Bools) -> Self:
        targets = int(target.max(initial=0)) + 1
        keys, record = np.unique(voter.astype(np.int64) * targets + target, return_inverse=True)
        record_voter, record_target = np.divmod(keys, targets)

        def total(per_vote: Floats | int) -> Floats:
            return sums(record, count * per_vote, len(keys))

        residual = won - expected
        curvature = expected * (1 - expected)
        votes = total(1)
        wins = total(won)
        predicted = total(expected)

        own_information = total(curvature * fitted)
        target_information = sums(record_target, own_information, 0)[record_target]
        others_information = np.maximum(target_information - own_information, _LEAST_INFORMATION)

        # One Newton step takes the voter's own pull out of the target's strength.
        own_pull = np.clip(total(residual * fitted) / others_information, -_LARGEST_OWN_PULL, _LARGEST_OWN_PULL)
        predicted_share = np.clip(predicted / votes, _LEAST_SHARE, 1 - _LEAST_SHARE)
        return cls(
            voter=record_voter,
            target=record_target,
            votes=votes,
            wins=wins,
            surplus=wins - predicted,
            squared_residuals=total(residual**2),
            information=total(curvature),
            logit=scipy.special.logit(predicted_share) - own_pull,
            others_information=others_information,
        )

    def take(self, rows: Bools) -> Self:
        return type(self)(**{name: array[rows] for name, array in vars(self).items()})


def leanings(voter: Ints, target: Ints, count: Floats, won: Floats, expected: Floats, fitted: Bools) -> Leanings:
    """Tests each voter's record on each target against what the other voters predict.

    Every argument is (sides,), with one entry for each side of each vote. `won` is the target's share of the vote and
    `expected` its forecast. `fitted` marks the votes that the forecast was fitted to.
    """
    records = _Records.of(voter=voter, target=target, count=count, won=won, expected=expected, fitted=fitted)

    informative = records.take(records.votes >= _FEWEST_VOTES_FOR_TASTE)
    ordinary = _p_values(informative, _GUESSED_SPREAD) > _OUTLIER_P_VALUE
    spread = _spread_of_tastes(informative.take(ordinary))

    tested = records.take(records.votes >= FEWEST_VOTES)
    return Leanings(
        voter=tested.voter,
        target=tested.target,
        votes=tested.votes,
        won=tested.wins / tested.votes,
        expected=scipy.special.expit(tested.logit),
        p_value=_p_values(tested, spread),
    )


def discoveries(p_values: Floats, rate: float) -> Bools:
    """Marks the tests that are significant at a false discovery rate of `rate` (Benjamini and Hochberg 1995)."""
    if not len(p_values):
        return np.zeros(0, bool)
    found: Bools = scipy.stats.false_discovery_control(p_values, method="bh") <= rate
    return found


def _spread_of_tastes(records: _Records) -> float:
    """The standard deviation of honest voters' tastes, from how the votes within a record go together.

    The products of a record's residuals, in pairs, sum on average to the variance of tastes times `slope`. This is the
    weighted least-squares fit of that line.
    """
    cross_products = records.surplus**2 - records.squared_residuals
    slope = records.information**2 * (1 - 1 / records.votes)
    surplus_variance = records.information + _GUESSED_SPREAD**2 * records.information**2
    weight = slope / (surplus_variance + TINY) ** 2
    variance = weight @ cross_products / (weight @ slope + TINY)
    return float(np.sqrt(np.maximum(variance, _LEAST_SPREAD**2)))


def _p_values(records: _Records, spread: float) -> Floats:
    """Two-sided p-values, (records,), from the likelihood ratio of a binomial whose logit has a normal error.

    That error is the voter's taste, of standard deviation `spread`, plus the error of the others' prediction.
    """
    votes = records.votes
    variance = spread**2 + 1 / records.others_information
    surplus = records.wins - votes * scipy.special.expit(records.logit)
    wins = records.wins - np.clip(surplus, -_CONTINUITY_CORRECTION, _CONTINUITY_CORRECTION)

    taste = _likeliest_taste(wins=wins, votes=votes, logit=records.logit, variance=variance)
    fitted_wins = votes * scipy.special.expit(records.logit + taste)
    divergence = scipy.special.rel_entr(wins, fitted_wins) + scipy.special.rel_entr(votes - wins, votes - fitted_wins)
    deviance = 2 * divergence + taste**2 / variance
    z_score = np.sqrt(np.maximum(deviance, 0))
    p_values: Floats = 2 * scipy.special.ndtr(-z_score)
    return p_values


def _likeliest_taste(*, wins: Floats, votes: Floats, logit: Floats, variance: Floats) -> Floats:
    """The shift of each logit that best explains the wins under a normal prior, by Newton's method."""
    taste = np.zeros_like(logit)
    for _ in range(_NEWTON_STEPS):
        chance = scipy.special.expit(logit + taste)
        gradient = wins - votes * chance - taste / variance
        curvature = votes * chance * (1 - chance) + 1 / variance
        taste += np.clip(gradient / curvature, -_LONGEST_STEP, _LONGEST_STEP)
    return taste
