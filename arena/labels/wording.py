"""Describes a prompt by its words, their pairs and their pieces, weighted by TF-IDF."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
from scipy.sparse import csr_array

_TOKEN = re.compile(r"[^\W\d]+|\d+|[^\w\s]")
_FIRST_UNSPACED_CHARACTER = "\u2e80"  # from here on are Chinese and Japanese, which have no spaces, and short words
_PIECE_CHARS = 4
_UNSPACED_PIECE_CHARS = 2
_REMEMBERED_WORDS = 4096


class Vocabulary:
    """The features of some examples, each weighted by how rare it is among them."""

    def __init__(self, examples: Sequence[str]) -> None:
        features = list(map(_features, examples))
        uses = Counter(chain.from_iterable(features))
        self._columns = {feature: column for column, feature in enumerate(uses)}
        self._weights = 1 + np.log((1 + len(examples)) / (1 + np.array(list(uses.values()))))
        self._weight_of_unknown = 1 + np.log(1 + len(examples))
        self.examples = self._matrix(features, self._weight_of_unknown)

    def describe(self, prompts: Sequence[str], counting_the_unknown: bool = False) -> csr_array:
        """A row for each, of length one. By `counting_the_unknown`, it is shorter the more that no example has."""
        return self._matrix(list(map(_features, prompts)), self._weight_of_unknown if counting_the_unknown else 0)

    def _matrix(self, prompts: Sequence[set[str]], weight_of_unknown: float) -> csr_array:
        columns = []
        values = []
        for features in prompts:
            known = np.array([self._columns[each] for each in features if each in self._columns], np.int64)
            weights = self._weights[known]
            length = np.sqrt(weights @ weights + (len(features) - len(known)) * weight_of_unknown**2)
            columns.append(known)
            values.append(weights / length)
        starts = np.cumsum([0, *map(len, columns)])
        shape = (len(prompts), len(self._columns))
        return csr_array((np.concatenate(values), np.concatenate(columns), starts), shape=shape)


def _features(prompt: str) -> set[str]:
    """All numbers are alike."""
    words = _TOKEN.findall(re.sub(r"\d+", "0", prompt.lower()))
    pairs = map(" ".join, pairwise(["^", *words, "$"]))
    return {*words, *pairs, *chain.from_iterable(map(_pieces, words))}


@lru_cache(_REMEMBERED_WORDS)
def _pieces(word: str) -> list[str]:
    size = _PIECE_CHARS if word[0] < _FIRST_UNSPACED_CHARACTER else _UNSPACED_PIECE_CHARS
    padded = f" {word} "
    return [padded[start : start + size] for start in range(len(padded) - size + 1)]
