"""Virtual votes: the least that keeps scores finite, and intervals honest, on thin data."""

from dataclasses import dataclass

import numpy as np

from ranking.methods.cells import Cells, tiers
from ranking.methods.comparisons import LOSS, TIE, WIN, Bools, Floats, Ints, sums


@dataclass(frozen=True, eq=False)
class Prior:
    needed: Floats  # (3, cells) without which some score would be infinite; zero on most logs
    resampled: Floats  # (3, cells) added in every bootstrap round, so that unanimous votes still leave doubt
    owner: Ints  # (pairs,) the model whose virtual vote a pair's share belongs to
    unbounded: Bools  # (models,) whose scores rest on `needed`


def virtual_votes(cells: Cells) -> Prior:
    """One virtual vote, half won and half lost, spread over the opponents met in proportion to their battles.

    The fit needs one for each set of models that only ever won, or only ever lost, against the rest (Ford 1957).
    The bootstrap gives one to every model, which for two models is Jeffreys' prior.
    """
    m, first, second, votes = cells.design.models, cells.first, cells.second, cells.pair_votes
    tier = tiers(cells)
    one_sided = tier[first] != tier[second]
    needed = _spread(votes * one_sided, tier[first], tier[second], m)
    resampled = np.maximum(needed, _spread(votes, first, second, m))

    played = sums(first, votes, m) + sums(second, votes, m)
    return Prior(
        needed=_as_counts(cells, needed),
        resampled=_as_counts(cells, resampled),
        owner=np.where(played[first] <= played[second], first, second),
        unbounded=~_in_main_tier(tier, cells.design.groups, played),
    )


def _spread(votes: Floats, first: Ints, second: Ints, size: int) -> Floats:
    """Each pair's share of the votes of whichever side has fewer."""
    totals = sums(first, votes, size) + sums(second, votes, size)
    shares: Floats = votes / np.maximum(np.minimum(totals[first], totals[second]), 1)
    return shares


def _as_counts(cells: Cells, amount: Floats) -> Floats:
    mean_weight = cells.pair_counts().sum(axis=0) / cells.pair_votes
    counts = np.zeros_like(cells.counts)
    outcomes = [WIN, LOSS, TIE] if cells.design.ties else [WIN, LOSS]
    counts[outcomes, : cells.pairs] = amount * mean_weight / len(outcomes)
    return counts


def _in_main_tier(tier: Ints, groups: Ints, played: Floats) -> Bools:
    """The main tier of a group has more models than any other, or as many and more votes."""
    standing = np.bincount(tier)[tier] + sums(tier, played, len(tier))[tier] / (played.sum() + 1)
    best = np.zeros(len(groups))
    np.maximum.at(best, groups, standing)
    leads: Bools = standing == best[groups]
    alone: Bools = sums(groups, leads, len(groups))[groups] == np.bincount(tier)[tier]
    return leads & alone
