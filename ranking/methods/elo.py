"""Online Elo (Elo 1978), which weighs recent votes most and so depends on their order."""

import math
from collections.abc import Callable

import numpy as np

from ranking.methods.comparisons import ALONE, Comparisons, Floats, Ints
from ranking.methods.resampling import pooled

K = 4  # points
_STEP = K * math.log(10) / 400
_LEAD = np.array([1.0, -1.0, 0.0])  # by outcome
_CHUNK = 2048
_START_DOUBT = 200 * math.log(10) / 400  # Elo takes hundreds of votes to forget that all began equal


def in_order(votes: Comparisons, time: Ints) -> Comparisons:
    """One row a vote, by time. Rows with equal times keep their order, and their counts are interleaved evenly."""
    count = votes.count.astype(np.int64)
    row = np.repeat(np.arange(len(count)), count)
    within = (np.arange(len(row)) - (np.cumsum(count) - count)[row] + 0.5) / count[row]
    return votes.take(row[np.lexsort((within, time[row]))])


def elo(votes: Comparisons) -> Floats:
    """Strengths after the last vote. Each row is taken as one vote."""
    strengths = [0.0] * votes.models
    for a, b, lead in zip(votes.a.tolist(), votes.b.tolist(), _LEAD[votes.outcome].tolist(), strict=True):
        change = _STEP * (lead - math.tanh((strengths[a] - strengths[b]) / 2)) / 2
        strengths[a] += change
        strengths[b] -= change
    return np.array(strengths)


def elo_rounds(
    votes: Comparisons, rounds: int, random: np.random.Generator, advance: Callable[[float], None]
) -> Floats:
    """(models, rounds): the same votes in the same order, with random weights and starting points."""
    cluster = np.full(len(votes.a), ALONE) if votes.cluster is None else votes.cluster.copy()
    together = cluster != ALONE
    cluster[together] = pooled(cluster[together], votes.a[together].astype(int) * 3 + votes.outcome[together])
    shared = random.standard_exponential((cluster.max() + 1, rounds), np.float32)
    halves = list(random.normal(0, _START_DOUBT / 2, (votes.models, rounds)).astype(np.float32))
    for start in range(0, len(cluster), _CHUNK):
        rows = slice(start, start + _CHUNK)
        steps = np.empty((len(cluster[rows]), rounds), np.float32)
        steps[together[rows]] = shared[cluster[rows][together[rows]]]
        steps[~together[rows]] = random.standard_exponential((np.sum(~together[rows]), rounds), np.float32)
        steps *= _STEP / 4
        leads = _LEAD[votes.outcome[rows]].tolist()
        for a, b, lead, step in zip(votes.a[rows].tolist(), votes.b[rows].tolist(), leads, steps, strict=True):
            step *= lead - np.tanh(halves[a] - halves[b])
            halves[a] += step
            halves[b] -= step
        advance(rounds * len(steps) / len(cluster))
    return np.multiply(halves, 2, dtype=float)
