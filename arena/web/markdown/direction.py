"""Runs each block in the direction of most of its words, and code and sums from left to right within it.

A browser's `dir="auto"` goes by the first letter, and so turns round an Arabic sentence that begins with "Python".
"""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")  # Hebrew, Arabic and their neighbours
_WORD = re.compile(r"[^\W\d_]{2}\S*")  # one letter alone can be a variable
_EMPHASIS = "\ufffc"  # stands for one of its tags, which a sum can run through
_OTHER = "\0"  # for any other token, which ends a sum
_FIGURES = r"0-9A-Za-z²³¹⁰-₉πθ√%°!|()\[\]"
_OPERATORS = "-+−*/×÷·^=<>≤≥≠≈±"
# A run of figures and operators. A point or a comma is part of it only within a number.
_FORMULA = re.compile(rf"[-−+]?[{_FIGURES}](?:[{_OPERATORS}{_FIGURES} {_EMPHASIS}]|[.,](?=[0-9]))*")
_NO_END = f"{_OPERATORS}!([ {_EMPHASIS}"  # of a sum
_OPERATOR = re.compile(f"[{_OPERATORS}]")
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
            token.children = _with_sums_apart(token.children)


def _inside(tokens: Sequence[Token], opening: int) -> Iterator[str]:
    """The prose within a block."""
    for index in range(opening + 1, len(tokens)):
        if tokens[index].level <= tokens[opening].level:
            return
        yield from (child.content for child in tokens[index].children or () if child.type == "text")


def _of_most_words(prose: Iterator[str]) -> str | None:
    """The first word settles a tie. Without words there is no direction."""
    words = _WORD.findall(" ".join(prose))
    runs_leftward = [bool(_RIGHT_TO_LEFT.search(word)) for word in words]
    if not words:
        return None
    lead = 2 * sum(runs_leftward) - len(words)
    return "rtl" if lead > 0 or (lead == 0 and runs_leftward[0]) else "ltr"


def _with_sums_apart(tokens: list[Token]) -> list[Token]:
    """Isolates "5 - 3 = 2", which would otherwise show as "2 = 3 - 5"."""
    if not any(token.type == "text" and _OPERATOR.search(token.content) for token in tokens):
        return tokens  # as most prose does, which then needs no token for each character
    atoms = [atom for token in tokens for atom in _atoms(token)]
    line = "".join(map(_as_character, atoms))
    for found in reversed(list(_FORMULA.finditer(line))):
        formula = found[0].rstrip(_NO_END)
        if not _OPERATOR.search(formula):
            continue
        start, end = _without_stray_brackets(line, found.start(), found.start() + len(formula))
        start, end = _with_its_emphasis(atoms, start, end)
        if _is_well_nested(atoms[start:end]):
            atoms[start:end] = [_html('<bdi dir="ltr">'), *atoms[start:end], _html("</bdi>")]
    return atoms


def _atoms(token: Token) -> list[Token]:
    """Text as a token for each character, so that a tag can go between any two."""
    if token.type != "text":
        return [token]
    return [Token("text", "", 0, content=character) for character in token.content]


def _as_character(atom: Token) -> str:
    if atom.type == "text":
        return atom.content
    return _EMPHASIS if atom.tag in {"em", "strong"} else _OTHER


def _without_stray_brackets(line: str, start: int, end: int) -> tuple[int, int]:
    """A bracket whose partner is out in the sentence belongs to the sentence."""
    unclosed = line.count("(", start, end) - line.count(")", start, end)
    if unclosed > 0 and line[start] == "(":
        return start + 1, end
    if unclosed < 0 and line[end - 1] == ")":
        return start, end - 1
    return start, end


def _with_its_emphasis(atoms: list[Token], start: int, end: int) -> tuple[int, int]:
    """Takes in the tags that touch a sum, as around the result in "5 - 3 = **2**", if that makes whole pairs."""
    before = start - 1 if start and atoms[start - 1].nesting > 0 else start
    after = end + 1 if end < len(atoms) and atoms[end].nesting < 0 else end
    spans = ((start, end), (start, after), (before, end), (before, after))
    return next((span for span in spans if _is_well_nested(atoms[slice(*span)])), (start, end))


def _is_well_nested(atoms: list[Token]) -> bool:
    depths = list(accumulate((atom.nesting for atom in atoms), initial=0))
    return min(depths) == 0 == depths[-1]


def _html(tag: str) -> Token:
    return Token("html_inline", "", 0, content=tag)


def _render_code(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return f'<code dir="ltr">{escape(tokens[index].content)}</code>'
