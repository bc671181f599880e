"""Collapses votes to counts, so that the cost of a fit follows the pairs and not the votes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ranking.methods.comparisons import LOSS, TIE, WIN, Comparisons, Floats, Ints, renumber, sums
from ranking.methods.likelihood import Design

_MOST_ROWS_TO_MERGE = 100_000  # with features, rows are rarely equal, and sorting many costs more than it saves


@dataclass(frozen=True, eq=False)
class Cells:
    """The first cells are the pairs themselves, with all features zero. Without features there are no others."""

    design: Design
    pair: Ints  # (cells,)
    counts: Floats  # (3, cells), weighted, by outcome for the cell's first model
    pair_votes: Floats  # (pairs,) unweighted
    slot: Ints  # (n,) each row's place in `counts.ravel()`

    @property
    def pairs(self) -> int:
        return len(self.pair_votes)

    @property
    def first(self) -> Ints:
        return self.design.first[: self.pairs]

    @property
    def second(self) -> Ints:
        return self.design.second[: self.pairs]

    def pair_counts(self) -> Floats:
        return np.array([sums(self.pair, counts, self.pairs) for counts in self.counts])


def collapse(votes: Comparisons, ties: bool = False) -> Cells:
    m = votes.models
    flipped = votes.a > votes.b
    keys, pair_of_row = renumber(
        np.minimum(votes.a, votes.b).astype(np.int32) * m + np.maximum(votes.a, votes.b), m * m
    )
    first, second = np.divmod(keys.astype(np.int32), m)
    pair: Ints = np.arange(len(keys))
    cell, features = pair_of_row, np.zeros((len(keys), 0))
    if votes.features is not None:
        cell, own_pair, own = _distinct(pair_of_row, votes.features * np.where(flipped, -1.0, 1.0)[:, None])
        cell = cell + len(keys)
        pair = np.concatenate([pair, own_pair])
        features = np.zeros((len(pair), own.shape[1]), order="F")
        features[len(keys) :] = own
    outcome = votes.outcome ^ (flipped & (votes.outcome != TIE))  # swaps WIN and LOSS
    slot = outcome.astype(np.int32) * len(pair) + cell
    counts = sums(slot, votes.weighted_count, 3 * len(pair)).reshape(3, -1)
    design = Design(linked(m, first, second), first[pair], second[pair], features, ties)
    return Cells(design, pair, counts, sums(pair_of_row, votes.count, len(keys)), slot)


def _distinct(pair: Ints, features: Floats) -> tuple[Ints, Ints, Floats]:
    if len(pair) > _MOST_ROWS_TO_MERGE:
        return np.arange(len(pair), dtype=np.int32), pair, features
    rows, cell = np.unique(np.column_stack([pair, features]), axis=0, return_inverse=True)
    return cell, rows[:, 0].astype(np.int32), rows[:, 1:]


def linked(models: int, first: Ints, second: Ints) -> Ints:
    """Labels the groups of models that a chain of battles joins."""
    graph = sparse.csr_array((np.ones(len(first), bool), (first, second)), (models, models))
    return connected_components(graph, directed=False)[1]


def tiers(cells: Cells) -> Ints:
    """Labels the sets of models in which a chain of wins or ties leads from each to every other."""
    counts, m = cells.pair_counts(), cells.design.models
    forth, back = counts[WIN] + counts[TIE] > 0, counts[LOSS] + counts[TIE] > 0
    source = np.concatenate([cells.first[forth], cells.second[back]])
    target = np.concatenate([cells.second[forth], cells.first[back]])
    graph = sparse.csr_array((np.ones(len(source), bool), (source, target)), (m, m))
    return connected_components(graph, connection="strong")[1]
