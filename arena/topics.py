"""The language and category of a battle, from its first prompt."""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

import numpy as np

from ranking.methods.comparisons import Floats

# With all that it knows, the identifier takes short prompts for rare neighbours of the common languages.
_LANGUAGES = "ar bn cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv sw ta th tr uk ur vi zh"
_LEAST_CONFIDENCE = 0.15
_ENOUGH_CHARS = 1000

_SMOOTHING = 0.2


def prepare() -> None:
    """Loads both, which takes a second that the first volunteer should not wait for."""
    _classifier()
    _identifier()


def category(prompt: str) -> str:
    """By naive Bayes on words and their pieces, trained on the model-written examples in `topics.tsv`."""
    names, evidence = _classifier()
    known = [evidence[feature] for feature in _features(prompt) if feature in evidence]
    return names[int(np.sum(known, axis=0).argmax())] if known else "other"


def _features(prompt: str) -> set[str]:
    words = re.findall(r"[^\W\d]+|\d+|[^\w\s]", re.sub(r"\d+", "0", prompt[:_ENOUGH_CHARS].lower()))
    pairs = {f"{first} {second}" for first, second in pairwise(["^", *words, "$"])}
    pieces = set()
    for word in words:
        size = 4 if word[0] < "\u2e80" else 2  # Chinese and Japanese have no spaces, and short words
        pieces |= {f" {word} "[start : start + size] for start in range(len(word) + 3 - size)}
    return {*words, *pairs, *pieces}


@cache
def _classifier() -> tuple[list[str], dict[str, Floats]]:
    """The categories, and each feature's log-likelihood under each."""
    examples = [line.split("\t") for line in (files("arena") / "topics.tsv").read_text(encoding="utf-8").splitlines()]
    names = sorted({name for name, _ in examples})
    counts: dict[str, Floats] = defaultdict(lambda: np.full(len(names), _SMOOTHING))
    for name, prompt in examples:
        for feature in _features(prompt):
            counts[feature][names.index(name)] += 1
    totals = np.sum(list(counts.values()), axis=0)
    return names, {feature: np.log(count / totals) for feature, count in counts.items()}


def language(prompt: str) -> str:
    """An ISO 639-1 code, or "und" where there is too little to go on."""
    code, confidence = _identifier().classify(prompt[:_ENOUGH_CHARS])
    return str(code) if confidence >= _LEAST_CONFIDENCE else "und"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    loaded = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    loaded.set_languages(_LANGUAGES.split())
    return loaded
