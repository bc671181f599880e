"""Chooses the words that tell a topic from the rest, among those that enough voters used."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import regex

from arena.exchange.personal_details import PLACEHOLDER, mask
from arena.labelling.clusters import meanings_of
from arena.labelling.encoder import Encoder
from arena.models.visibility import PublicView
from arena.store.topics import Asked, Key

Uses = dict[str, list[Key]]
"""Words, each with battles that have it, all by different voters."""

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = regex.compile(f"[{_UNSPACED}]+")
_HAN_PAIR = regex.compile(r"\p{Han}{2}")  # as most Chinese words are, though the model splits many of them
_TOKEN = regex.compile(r"[\w\p{M}]+")
_WORD = regex.compile(r"[\p{L}\p{M}]{3,20}|\p{Hangul}{2}")  # a token with a digit is more likely an id or a key
_FEWEST_UNSPACED_CHARS = 2
_LEAST_LIFT = 4  # how much commoner a word is in its topic than in all prompts
_ENOUGH_OF_ITS_USES = 0.5  # for a topic too large to have that lift
_CANDIDATES = 30
_MOST_WORDS = 6
_LEAST_OF_THE_BEST = 0.15  # of the first word's score
_MOST_ALIKE = 0.85  # past this, two words are forms or translations of one
_SPARE_USES = 4  # times as many as are needed, so that a few erasures take no common word away


class Lexicon:
    """The words of a sample's prompts, less what an export would mask or withhold."""

    def __init__(self, sample: Sequence[Asked], view: PublicView, encoder: Encoder, fewest_voters: int) -> None:
        self._encoder = encoder
        self._fewest_voters = fewest_voters
        self._sample_size = len(sample)
        public = [asked for asked in sample if not (view.has_secrets and view.gives_away(asked.prompt, asked.models))]
        texts = mask(pa.array([asked.prompt for asked in public], pa.string())).to_pylist()
        self._words = {asked: self._words_in(text) for asked, text in zip(public, texts, strict=True)}
        self._prompts_with = Counter(word for words in self._words.values() for word in words)

    def public_words(self, members: Sequence[Asked]) -> Uses:
        """Those that enough different voters used, each in a different prompt."""
        by_voter: dict[str, dict[str, Key]] = defaultdict(dict)
        for asked in members:
            for word in self._words.get(asked, ()):
                by_voter[word].setdefault(asked.voter, asked.key)
        return {word: list(keys.values()) for word, keys in by_voter.items() if len(keys) >= self._fewest_voters}

    def telling(self, uses: Uses, members: Sequence[Asked]) -> list[str]:
        """The best of these words: common in the topic, rare outside it, and near to it in meaning."""
        weights = {word: len(uses[word]) * self._rarity(word) for word in uses.keys() & self._typical_of(members)}
        candidates = sorted(weights, key=lambda word: (-weights[word], word))[:_CANDIDATES]
        if not candidates:
            return []
        meanings = self._encoder.meanings(candidates)
        nearness = meanings @ meanings_of(members).mean(axis=0)
        scores = np.sqrt([weights[word] for word in candidates]) * nearness.clip(0) ** 2
        chosen: list[int] = []
        for place in np.argsort(-scores, kind="stable"):
            is_telling = scores[place] >= _LEAST_OF_THE_BEST * scores.max()
            is_alike = (meanings[chosen] @ meanings[place] > _MOST_ALIKE).any()
            overlaps = any(_share_a_han_character(candidates[place], candidates[other]) for other in chosen)
            if is_telling and not is_alike and not overlaps:
                chosen.append(place)
        return [candidates[place] for place in chosen[:_MOST_WORDS]]

    def evidence(self, words: Sequence[str], uses: Mapping[str, list[Key]]) -> Uses:
        """As much as is worth storing for each."""
        return {word: uses[word][: _SPARE_USES * self._fewest_voters] for word in words}

    def _typical_of(self, members: Sequence[Asked]) -> set[str]:
        prompts_with = Counter(word for asked in members for word in self._words.get(asked, ()))
        least_share = min(_LEAST_LIFT * len(members) / self._sample_size, _ENOUGH_OF_ITS_USES)
        return {word for word, prompts in prompts_with.items() if prompts >= least_share * self._prompts_with[word]}

    def _rarity(self, word: str) -> float:
        return math.log1p(self._sample_size / self._prompts_with[word])

    def _words_in(self, text: str) -> set[str]:
        text = PLACEHOLDER.sub(" ", text).lower()
        spaced = filter(_WORD.fullmatch, _TOKEN.findall(_UNSPACED_RUN.sub(" ", text)))
        pieces = [piece for run in _UNSPACED_RUN.findall(text) for piece in self._encoder.pieces(run)]
        long_pieces = [piece for piece in pieces if len(piece) >= _FEWEST_UNSPACED_CHARS and piece in text]
        return {*spaced, *long_pieces, *_HAN_PAIR.findall(text, overlapped=True)}


def _share_a_han_character(first: str, second: str) -> bool:
    return bool(_HAN_PAIR.search(first) and set(first) & set(second))
