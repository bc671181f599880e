"""Lists whose items keep their own numbers and signs, and look the same whatever follows them."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

_ONLY_FIGURES = re.compile(r"[\d(][\d\s.,()=+*/×x-]*")
_MOST_DIGITS_IN_THE_MARGIN = 2
_SIGNS = {"+": "plus", "-": "minus", "*": "times"}


def lists_plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.after("block", "lists", _mark_items)


def _mark_items(state: StateCore) -> None:
    for index, token in enumerate(state.tokens):
        token.hidden = False  # a tight list's paragraphs: a later blank line would change how earlier items show
        if token.type == "ordered_list_open":
            token.attrs.pop("start", None)
        elif token.type == "list_item_open" and token.info:
            token.attrs["value"] = token.info  # a browser would count on from the first, through "3. 2. 1."
            if len(token.info) > _MOST_DIGITS_IN_THE_MARGIN:
                token.attrs["class"] = "wide"
        elif token.type == "list_item_open" and _may_be_a_sum(state.tokens[index + 1 : index + 3]):
            token.attrs["class"] = _SIGNS[token.markup]


def _may_be_a_sum(following: list[Token]) -> bool:
    """Whether an item is like the line "+ 34", whose mark a bullet must not replace."""
    return any(token.type == "inline" and _ONLY_FIGURES.fullmatch(token.content) for token in following)
