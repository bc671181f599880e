"""A prompt's language."""

from functools import cache
from typing import Any

# With all that it knows, the identifier takes short prompts for rare neighbours of the common languages.
_LANGUAGES = "ar bn cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv sw ta th tr uk ur vi zh"
_LEAST_CONFIDENCE = 0.15


def language(prompt: str) -> str:
    """An ISO 639-1 code, or "und" where there is too little to go on."""
    code, confidence = _identifier().classify(prompt)
    return str(code) if confidence >= _LEAST_CONFIDENCE else "und"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # slow to import

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_LANGUAGES.split())
    return identifier
