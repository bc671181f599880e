"""Keeps the cells that Markdown drops from a table's row when it has more bars than the header."""

import re
from collections.abc import Sequence

from markdown_it.token import Token

_BAR = re.compile(r"(?<!\\)\|")
_SPAN = re.compile(r"`[^`]+`|\$\S[^$]*(?<=\S)\$")


def with_whole_rows(text: str, tokens: Sequence[Token]) -> str:
    """Escapes such a row's bars inside code or maths, and then any that are still too many."""
    rows = [(token.type, token.map[0]) for token in tokens if token.type in {"table_open", "tr_open"} and token.map]
    if not rows:
        return text
    lines = re.split(r"\r\n?|\n", text)
    allowed = 0
    for kind, number in rows:
        if kind == "table_open":
            allowed = len(_dividers(lines[number]))
        elif len(_dividers(lines[number])) > allowed:
            line = _SPAN.sub(lambda span: _BAR.sub(r"\\|", span[0]), lines[number])
            for position in reversed(_dividers(line)[allowed:]):
                line = f"{line[:position]}\\{line[position:]}"
            lines[number] = line
    return "\n".join(lines)


def _dividers(line: str) -> list[int]:
    """The positions of the bars between cells, as opposed to those at the row's ends."""
    return [
        bar.start() for bar in _BAR.finditer(line) if line[: bar.start()].strip(" \t>") and line[bar.end() :].strip()
    ]
