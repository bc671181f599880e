"""Where each model is stronger or weaker than it is overall, and whether that is more than noise.

A topic's departures are one Newton step from the overall strengths, taken for all its models at once, so that a rival's
strength there does not read as a weakness. They are shrunk under a prior that is learnt from all of them, as in
Stephens (2017), "False discovery rates: a new deal".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from ranking.methods.comparisons import ALONE, LEAD, TINY, Bools, Comparisons, Floats, Ints, sums
from ranking.methods.normal import margin_in_errors
from ranking.methods.shrunk import fit_shrunk

_CHANCE_OF_ANY_FALSE = 0.05  # over every model and topic together
_FEWEST_VOTES = 20  # of a model in a topic
_VIRTUAL_TIES = 0.1
_PENALTY = 0.5  # for models that met no others in the topic, or won every vote
_MOST_LEVERAGE = 0.99
_SPREADS = np.array([0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6])  # of the normals that the prior mixes, in log-odds
_EM_STEPS = 200


@dataclass(frozen=True, eq=False)
class Departures:
    """Each array is (topics, models)."""

    shrunk: Floats  # in log-odds
    is_clear: Bools


class _Groups:
    """A topic's votes, gathered by each model and each voter or prompt that it met."""

    def __init__(self, votes: Comparisons, grouping: Ints) -> None:
        self._models = votes.models
        self._rows = np.flatnonzero(grouping != ALONE)
        self._count = np.tile(votes.count[self._rows], 2)
        self._model = np.concatenate([votes.a[self._rows], votes.b[self._rows]])
        keys = np.tile(grouping[self._rows].astype(np.int64), 2) * votes.models + self._model
        distinct, self._group = np.unique(keys, return_inverse=True)
        self.model = distinct % votes.models  # of each group

    def totals(self, values: Floats, sign: int) -> Floats:
        """Each group's total of the rows' values, which take this sign for the model on side B."""
        return sums(self._group, self._count * self._sided(values, sign), len(self.model))

    def products(self, values: Floats, sign: int, scale: Floats | float = 1) -> Floats:
        """For each model, the sum of the products of two different votes in one group, whose total is scaled."""
        squares = sums(self._model, self._count * self._sided(values, sign) ** 2, self._models)
        return sums(self.model, (scale * self.totals(values, sign)) ** 2, self._models) - squares

    def _sided(self, values: Floats, sign: int) -> Floats:
        return np.concatenate([values[self._rows], sign * values[self._rows]])


@dataclass(frozen=True, eq=False)
class _Topic:
    votes: Comparisons
    surprise: Floats  # (rows,) side A's share of the vote, less what the overall strengths expect
    binomial: Floats  # (rows,) the variance of that, if there were no ties
    groupings: list[_Groups]


def topic_departures(votes: Comparisons, topic: Ints, groupings: Sequence[Ints]) -> Departures:
    """`topic` numbers the rows, and so does each of `groupings` for votes that share their luck. Both can be ALONE."""
    share = (1 + LEAD[votes.outcome]) / 2
    wins = _by_pair(votes, share) + _by_pair(votes, 1 - share).T
    strengths, _ = fit_shrunk(wins, _VIRTUAL_TIES)
    expected = expit(strengths[votes.a] - strengths[votes.b])

    def topic_of(rows: Ints) -> _Topic:
        own = votes.take(rows)
        groups = [_Groups(own, grouping[rows]) for grouping in groupings]
        return _Topic(own, share[rows] - expected[rows], expected[rows] * (1 - expected[rows]), groups)

    topics = [topic_of(np.flatnonzero(topic == number)) for number in range(int(topic.max()) + 1)]
    usual_luck = [_usual_luck(topics, kind) for kind in range(len(groupings))]
    estimate, variance = np.stack([_departures(each, usual_luck) for each in topics], axis=1)

    is_tested = variance > TINY
    shrunk = np.zeros_like(estimate)
    if not is_tested.any():
        return Departures(shrunk, is_clear=is_tested)
    shrunk[is_tested] = _shrink(estimate[is_tested], variance[is_tested])
    margin = margin_in_errors(1 - _CHANCE_OF_ANY_FALSE / is_tested.sum())
    return Departures(shrunk, is_clear=is_tested & (np.abs(estimate) > margin * np.sqrt(variance)))


def _usual_luck(topics: Sequence[_Topic], kind: int) -> float:
    """The variance, in log-odds, of one voter's liking for a model, or one prompt's, over all topics."""
    alike = sum(topic.groupings[kind].products(topic.surprise, sign=-1).sum() for topic in topics)
    pairs = sum(topic.groupings[kind].products(topic.binomial, sign=1).sum() for topic in topics)
    return float(max(alike, 0) / pairs) if pairs > TINY else 0


def _departures(topic: _Topic, usual_luck: Sequence[float]) -> Floats:
    """Each model's departure and its variance, (2, models). One with too few votes is held still, and has zeros."""
    votes = topic.votes
    result = np.zeros((2, votes.models))
    estimate, variance = result
    free = np.flatnonzero(votes.votes_by_model() >= _FEWEST_VOTES)
    between = _by_pair(votes, topic.binomial)
    between += between.T
    own = between.sum(axis=1)
    information = (np.diag(own) - between)[np.ix_(free, free)]
    centring = np.outer(own[free], own[free]) / (own.sum() + TINY)  # votes tell only the gaps between departures
    inverse = np.linalg.inv(information + centring + _PENALTY * np.eye(len(free)))
    estimate[free] = inverse @ votes.by_model(votes.count * topic.surprise, sign=-1)[free]

    scale = np.sqrt(_noise(topic, estimate, own, usual_luck)[free] / own[free])
    variance[free] = ((inverse @ (information * np.outer(scale, scale))) * inverse).sum(axis=1)
    return result


def _noise(topic: _Topic, estimate: Floats, information: Floats, usual_luck: Sequence[float]) -> Floats:
    """The variance of each model's total surprise.

    Shared luck counts for the more of what is usual, and what leaving out each of the topic's own groups shows.
    """
    votes = topic.votes
    dispersion = (votes.count @ topic.surprise**2) / (votes.count @ topic.binomial)  # below one if there are ties
    noise = np.maximum(votes.by_model(votes.count * topic.surprise**2), dispersion * information)
    residual = topic.surprise - topic.binomial * (estimate[votes.a] - estimate[votes.b])
    for groups, luck in zip(topic.groupings, usual_luck, strict=True):
        leverage = groups.totals(topic.binomial, sign=1) / (information[groups.model] + TINY)
        by_jackknife = groups.products(residual, sign=-1, scale=1 / (1 - leverage.clip(max=_MOST_LEVERAGE)))
        noise += np.maximum(luck * groups.products(topic.binomial, sign=1), by_jackknife)
    return noise


def _by_pair(votes: Comparisons, values: Floats) -> Floats:
    """The totals over all votes, by the models on sides A and B, (models, models)."""
    pair = votes.a.astype(np.int64) * votes.models + votes.b
    return sums(pair, votes.count * values, votes.models**2).reshape(votes.models, votes.models)


def _shrink(estimate: Floats, variance: Floats) -> Floats:
    """The posterior means."""
    total = variance[:, None] + _SPREADS**2
    likelihood = softmax(-(estimate[:, None] ** 2 / total + np.log(total)) / 2, axis=1)
    prior = np.full(len(_SPREADS), 1 / len(_SPREADS))
    for _ in range(_EM_STEPS):
        prior *= (likelihood / (likelihood @ prior)[:, None]).mean(axis=0)
    posterior = likelihood * prior / (likelihood @ prior)[:, None]
    kept: Floats = (posterior * _SPREADS**2 / total).sum(axis=1)
    return estimate * kept
