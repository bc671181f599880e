"""Measures how an answer looks, as opposed to what it says."""

import re

FEATURES = ("length", "headers", "lists", "bold")

# From a fence of backticks or tildes to one like it that is at least as long, or else to the end of the text.
_CODE_BLOCK = re.compile(r"^[ \t]*(`{3,}(?!.*`)|~{3,}).*(?s:.*?)(?:^[ \t]*\1[`~]*[ \t\r]*$|\Z)", re.MULTILINE)
_HEADER = re.compile(r"^ {0,3}#{1,6}[ \t]+\S", re.MULTILINE)
_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+\S", re.MULTILINE)
_BOLD = re.compile(r"\*\*[^*\s][^*\n]*\*\*|__[^_\s][^_\n]*__")


def count_style(text: str) -> dict[str, int]:
    """Counts an answer's characters, so that no tokenizer matters, and its Markdown marks outside code blocks."""
    # Each test with `in` only saves a slower search.
    prose = _CODE_BLOCK.sub("", text) if "```" in text or "~~~" in text else text
    return {
        "length": len(text),
        "headers": len(_HEADER.findall(prose)) if "#" in prose else 0,
        "lists": len(_LIST_ITEM.findall(prose)),
        "bold": len(_BOLD.findall(prose)) if "**" in prose or "__" in prose else 0,
    }
