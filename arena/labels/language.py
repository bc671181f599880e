"""A prompt's language."""

from functools import cache
from typing import Any

IDENTIFIER = "py3langid-142"  # as a label records it; a new name has every battle labelled again
UNKNOWN = "und"

_COMMON_CODES = "ar bn cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv sw ta th tr uk ur vi zh"
_COMMON = frozenset(_COMMON_CODES.split())
_ODDS_OF_A_COMMON_ONE = 10  # at even odds, short prompts are taken for rare neighbours of the common languages
_LEAST_CONFIDENCE = 0.15
_NO_LANGUAGE = "zxx"


def language(prompt: str) -> str:
    """An ISO 639 code, of two letters where there is one, or "und" where there is too little to go on."""
    if not any(map(str.isalpha, prompt)):
        return UNKNOWN
    chances: dict[str, float] = dict(_identifier().rank(prompt))
    for code in _COMMON:
        chances[code] *= _ODDS_OF_A_COMMON_ONE
    best = max(chances, key=chances.__getitem__)
    confidence = chances[best] / sum(chances[code] for code in _COMMON | {best})
    return best if confidence >= _LEAST_CONFIDENCE and best != _NO_LANGUAGE else UNKNOWN


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # slow to import

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
