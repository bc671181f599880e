"""Runs each block in the direction of most of its words, and code and sums from left to right within it.

A browser's `dir="auto"` goes by the first letter, and so turns round an Arabic sentence that begins with "Python".
"""

import re
from collections.abc import Iterator, Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")  # Hebrew, Arabic and their neighbours
_WORD = re.compile(r"[^\W\d_]\S*")
_TERM = r"\(*[0-9A-Za-z]+(?:[.,][0-9]+)*\)*"
_SUM = re.compile(rf"((?<![\w(.,]){_TERM}(?: *[-+−*/×÷^=<>≤≥]+ *{_TERM})+)")
_DIRECTED = {"paragraph_open", "heading_open", "list_item_open", "blockquote_open", "table_open"}


def direction_plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.push("direction", _direct)
    parser.add_render_rule("code_inline", _render_code)


def _direct(state: StateCore) -> None:
    if not _RIGHT_TO_LEFT.search(state.src):
        return
    around = ["ltr"]  # the direction of each block that is open
    for index, token in enumerate(state.tokens):
        if token.nesting > 0:
            own = _of_most_words(_inside(state.tokens, index)) if token.type in _DIRECTED else None
            if own and own != around[-1]:
                token.attrs["dir"] = own
            around.append(own or around[-1])
        elif token.nesting < 0:
            around.pop()
        elif token.children and around[-1] == "rtl":
            token.children = [part for child in token.children for part in _with_sums_apart(child)]


def _inside(tokens: Sequence[Token], opening: int) -> Iterator[str]:
    """The prose within a block."""
    for index in range(opening + 1, len(tokens)):
        if tokens[index].level <= tokens[opening].level:
            return
        yield from (child.content for child in tokens[index].children or () if child.type == "text")


def _of_most_words(prose: Iterator[str]) -> str | None:
    """The first word settles a tie. Without words there is no direction."""
    words = _WORD.findall(_SUM.sub("", " ".join(prose)))
    runs_leftward = [bool(_RIGHT_TO_LEFT.search(word)) for word in words]
    if not words:
        return None
    lead = 2 * sum(runs_leftward) - len(words)
    return "rtl" if lead > 0 or (lead == 0 and runs_leftward[0]) else "ltr"


def _with_sums_apart(token: Token) -> Iterator[Token]:
    """Isolates "5 - 3 = 2", which would otherwise show as "2 = 3 - 5"."""
    if token.type != "text":
        yield token
        return
    for number, text in enumerate(_SUM.split(token.content)):
        if number % 2:
            yield Token("html_inline", "", 0, content=f'<bdi dir="ltr">{escape(text)}</bdi>')
        else:
            yield Token("text", "", 0, content=text)


def _render_code(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return f'<code dir="ltr">{escape(tokens[index].content)}</code>'
