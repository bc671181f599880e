"""Tables that scroll, break no word, and keep every cell."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

_BAR = re.compile(r"(?<!\\)\|")
_SPAN = re.compile(r"`[^`]+`|\$\S[^$]*(?<=\S)\$")
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_SHORT_CELL_CHARS = 20  # which stay on one line


def tables_plugin(parser: MarkdownIt) -> None:
    parser.enable("table")
    parser.core.ruler.push("cells", _finish_cells)
    parser.add_render_rule("table_open", _render_opening)
    parser.add_render_rule("table_close", lambda *_: "</table></div>\n")


def _finish_cells(state: StateCore) -> None:
    for opening, cell in pairwise(state.tokens):
        if opening.type not in {"th_open", "td_open"}:
            continue
        if len(cell.content) > _SHORT_CELL_CHARS:
            opening.attrs["class"] = "long"
        cell.children = [part for child in cell.children or () for part in _with_line_breaks(child)]


def _with_line_breaks(token: Token) -> Iterator[Token]:
    """A cell has no other way to break a line, so there `<br>` is markup."""
    if token.type != "text":
        yield token
        return
    for number, text in enumerate(_LINE_BREAK.split(token.content)):
        if number:
            yield Token("html_inline", "", 0, content="<br>")
        yield Token("text", "", 0, content=text)


def _render_opening(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    direction = tokens[index].attrs.get("dir")
    attribute = f' dir="{direction}"' if direction else ""
    return f'<div class="table" tabindex="0"{attribute}><table>'


def with_whole_rows(text: str, tokens: Sequence[Token]) -> str:
    """Mends the rows with more bars than their header, whose last cells Markdown would drop.

    It escapes the bars inside code or maths, and then any that are still too many.
    """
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
