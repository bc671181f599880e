"""Finds prompts, answers and style counts in the shapes that logs give them."""

from collections.abc import Mapping
from typing import Any

from ranking.logs.values import field, is_missing, nested

TURN_BREAK = "\n\n"
_METADATA = {
    "length": "sum_assistant_{}_tokens",
    "headers": "header_count_{}",
    "lists": "list_count_{}",
    "bold": "bold_count_{}",
}


def plain_text(cell: object) -> str:
    return "" if is_missing(cell) else str(cell)


def turn_list(cell: object) -> list[str]:
    """From a JSON list of turns, or from plain text."""
    turns = nested(cell)
    if isinstance(turns, list) and all(turn is None or isinstance(turn, str) for turn in turns):
        return [turn or "" for turn in turns]
    return [plain_text(cell)]


def messages(cell: object) -> list[dict[str, str]] | None:
    """A conversation as roles and plain text, or None if the cell does not hold one."""
    conversation = nested(cell)
    if not isinstance(conversation, list) or not all(isinstance(message, Mapping) for message in conversation):
        return None
    return [{"role": str(message.get("role")), "content": _content(message.get("content"))} for message in conversation]


def said_by(role: str, conversation: list[dict[str, str]] | None) -> str | None:
    if conversation is None:
        return None
    return TURN_BREAK.join(message["content"] for message in conversation if message["role"] == role)


def metadata_count(metadata: object, feature: str, side: str) -> Any:
    """A style count from LMArena's `conv_metadata`, where some are split by kind."""
    count = field(metadata, _METADATA[feature].format(side))
    return sum(n for n in count.values() if isinstance(n, int | float)) if isinstance(count, Mapping) else count


def _content(content: object) -> str:
    if isinstance(content, str) or (parts := nested(content)) is None:
        return plain_text(content)
    return "".join(plain_text(field(part, "text")) for part in parts)
