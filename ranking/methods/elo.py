"""Online Elo (Elo 1978), which weighs recent votes most and so depends on their order."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ranking.methods.comparisons import ALONE, LEAD, OUTCOMES, Comparisons, Floats, Ints
from ranking.methods.resampling import pooled

K = 4  # points: the most that one vote can move a score
_TENFOLD_POINTS = 400  # the gap at which the odds are ten to one
_START_DOUBT_POINTS = 200  # Elo takes hundreds of votes to forget that all began equal
_STEP = K * math.log(10) / _TENFOLD_POINTS
_START_DOUBT = _START_DOUBT_POINTS * math.log(10) / _TENFOLD_POINTS
_CHUNK = 2048  # votes whose random weights are held at once


def in_order(votes: Comparisons, time: Ints) -> Comparisons:
    """Expands the rows to one a vote, sorted by `time`, (rows,).

    Rows with equal times keep their order, and their counts are interleaved evenly. A count that is not whole is
    shared out equally, so that no new row counts for more than one vote.
    """
    count = np.ceil(votes.count).astype(np.int64)
    row = np.repeat(np.arange(len(count)), count)
    order = np.lexsort((_place_in_row(row, count), time[row]))
    return replace(votes, count=votes.count / count).take(row[order])


def _place_in_row(row: Ints, count: Ints) -> Floats:
    """The middle of each vote's share of its row, (votes,): 1/4 and 3/4 for a row of two."""
    place: Floats = np.arange(len(row)) + 0.5
    place -= (np.cumsum(count) - count)[row]  # the votes in earlier rows
    place /= count[row]
    return place


def elo(votes: Comparisons) -> Floats:
    """Strengths after the last vote, (models,). Each row is one vote, or its `count` of one."""
    strengths = [0.0] * votes.models
    leads = LEAD[votes.outcome].tolist()
    for a, b, lead, share in zip(votes.a.tolist(), votes.b.tolist(), leads, votes.count.tolist(), strict=True):
        expected_lead = math.tanh((strengths[a] - strengths[b]) / 2)
        change = share * _STEP * (lead - expected_lead) / 2
        strengths[a] += change
        strengths[b] -= change
    return np.array(strengths)


def elo_rounds(
    votes: Comparisons, rounds: int, random: np.random.Generator, advance: Callable[[float], None]
) -> Floats:
    """Bootstrap draws of `elo`, (models, rounds): the same votes in order, with random weights and starting points.

    `advance` is told how many more rounds' worth of work is done.
    """
    cluster = _pooled_clusters(votes)
    cluster_weights = random.standard_exponential((cluster.max() + 1, rounds), np.float32)
    # Half of each strength is kept, which spares the inner loop a division.
    halves = list(random.normal(0, _START_DOUBT / 2, (votes.models, rounds)).astype(np.float32))
    for start in range(0, len(cluster), _CHUNK):
        rows = slice(start, start + _CHUNK)
        steps = _vote_weights(cluster[rows], cluster_weights, random)
        steps *= _STEP / 4  # halved once as in `elo`, and once more for `halves`
        steps *= votes.count[rows, None].astype(np.float32)
        leads = LEAD[votes.outcome[rows]].tolist()
        for a, b, lead, step in zip(votes.a[rows].tolist(), votes.b[rows].tolist(), leads, steps, strict=True):
            step *= lead - np.tanh(halves[a] - halves[b])
            halves[a] += step
            halves[b] -= step
        advance(rounds * len(steps) / len(cluster))
    return np.multiply(halves, 2, dtype=float)


def _pooled_clusters(votes: Comparisons) -> Ints:
    """Each vote's cluster, numbered from 0, or ALONE."""
    cluster = np.full(len(votes.a), ALONE) if votes.cluster is None else votes.cluster.copy()
    together = cluster != ALONE
    kind = votes.a[together].astype(int) * OUTCOMES + votes.outcome[together]
    cluster[together] = pooled(cluster[together], kind)
    return cluster


def _vote_weights(cluster: Ints, cluster_weights: Floats, random: np.random.Generator) -> Floats:
    """Each vote's weights, (votes, rounds): those of its cluster, or fresh ones if it stands alone."""
    rounds = cluster_weights.shape[1]
    alone = cluster == ALONE
    weights = np.empty((len(cluster), rounds), np.float32)
    weights[~alone] = cluster_weights[cluster[~alone]]
    weights[alone] = random.standard_exponential((np.sum(alone), rounds), np.float32)
    return weights
