"""The keys under which gathered answers, played battles, prompts and rubrics are stored."""

import hashlib
import json
from collections.abc import Callable

from serving.toolkit import Sampling

_KEY_CHARS = 32


class Keys:
    """Makes keys from content, so that a run which is repeated finds what the last one stored."""

    def __init__(self, is_old_key: Callable[[str], bool]) -> None:
        self._is_old_key = is_old_key

    def of(self, *parts: object, length: int = _KEY_CHARS) -> str:
        """The key of some text, lists and settings. Content that was stored before format 4 keeps the key it had."""
        old = _digest(_as_before_format_4(parts), length)
        if self._is_old_key(old):
            return old
        return _digest(json.dumps(parts, sort_keys=True, default=Sampling.fields), length)


def _digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def _as_before_format_4(parts: tuple[object, ...]) -> str:
    """The text that was hashed then: a tuple as Python prints it. It is only ever used to find such rows."""
    texts = []
    for part in parts:
        if isinstance(part, Sampling):
            settings = ", ".join(f"{name}={value!r}" for name, value in part.fields().items())
            texts.append(f"Sampling({settings})")
        else:
            texts.append(repr(part))
    return f"({texts[0]},)" if len(texts) == 1 else f"({', '.join(texts)})"
