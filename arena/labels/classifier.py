"""Learns categories from examples, by ridge regression on their wording and, where it is known, their meaning.

There are fewer examples than features, so the regression is solved in its dual form.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from arena.config.categories import OTHER
from arena.labels.examples import Examples
from arena.labels.regions import NOWHERE, nearest, region_around
from arena.labels.wording import Vocabulary
from arena.records import Region, Vectors

_PENALTY = 0.5
_LEAST_REACH_IN_MEANING = 0.25
_LEAST_REACH_IN_WORDING = 0.08


class Classifier:
    """If the examples come with `meanings`, which are sentence embeddings, so must the prompts."""

    def __init__(self, examples: Examples, meanings: Vectors | None = None) -> None:
        self._names = sorted(set(examples.categories))
        self._vocabulary = Vocabulary(examples.prompts)
        wording = self._vocabulary.examples
        is_in = np.array(examples.categories)[:, None] == np.array(self._names)

        similarity = (wording @ wording.T).toarray()
        if meanings is not None:
            similarity += meanings @ meanings.T
        duals = np.linalg.solve(similarity + _PENALTY * np.eye(len(is_in)), is_in - is_in.mean(axis=0))
        self._by_wording = np.ascontiguousarray(wording.T @ duals)
        self._by_meaning = None if meanings is None else meanings.T @ duals

        self._regions: list[Region] = []
        if not examples.cover_everything:
            space = wording if meanings is None else meanings
            least_reach = _LEAST_REACH_IN_WORDING if meanings is None else _LEAST_REACH_IN_MEANING
            self._regions = [region_around(space[np.flatnonzero(members)], least_reach) for members in is_in.T]

    def categories(self, prompts: Sequence[str], meanings: Vectors | None = None) -> list[str]:
        scores = self._vocabulary.describe(prompts) @ self._by_wording
        if self._by_meaning is not None:
            assert meanings is not None
            scores += meanings @ self._by_meaning
        is_like_some = self._are_within_reach(prompts, meanings) if self._regions else scores.any(axis=1)
        best = scores.argmax(axis=1)
        return [self._names[each] if is_like else OTHER for each, is_like in zip(best, is_like_some, strict=True)]

    def _are_within_reach(self, prompts: Sequence[str], meanings: Vectors | None) -> list[bool]:
        space: Vectors | csr_array
        space = self._vocabulary.describe(prompts, counting_the_unknown=True) if meanings is None else meanings
        return [place != NOWHERE for place in nearest(self._regions, space)]
