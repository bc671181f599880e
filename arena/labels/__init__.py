"""The category and language of a battle, from its first prompt."""

from arena.labels.category import category
from arena.labels.language import language

_ENOUGH_CHARS = 1000


def label(prompt: str) -> dict[str, str]:
    """The labels, by their columns. The first call takes a second, to load what makes them."""
    start = prompt[:_ENOUGH_CHARS]
    return {"category": category(start), "language": language(start)}
