"""Tells headings from code that a model left outside a fence, where `#` begins a comment and dashes end the code."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, heading, lheading

from arena.web.markdown.lines import line_text

_COMMENT = "# "
_UNDERLINE = re.compile(r"=+|-+")
_CODE = re.compile(
    r"""
    \#\ .*                                                                          # a further comment
    | (?:async|class|def|elif|else|except|for|if|try|while|with)\b.*:(?:\s+\#.*)?   # a block of Python
    | (?:import|from)\ [\w.]+(?:\ (?:as|import)\ .*|,.*)?
    | [A-Za-z_][\w.\[\]]*\ ?[-+*]?=.*                                               # an assignment
    | [A-Za-z_][\w.]*\(.*                                                           # a call
    | .*(?:[;{}]|\*/)
    """,
    re.VERBOSE,
)


def headings_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.at("heading", _after_hashes, {"alt": ["paragraph", "blockquote"]})
    parser.block.ruler.at("lheading", _underlined)


def _after_hashes(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if state.src.startswith(_COMMENT, state.bMarks[start] + state.tShift[start]):
        ends_a_paragraph = silent  # the parser asks silently whether a line would
        follows_code = ends_a_paragraph and _CODE.fullmatch(line_text(state, start - 1))
        leads_to_code = start + 1 < end and _CODE.fullmatch(line_text(state, start + 1))
        if follows_code or leads_to_code:
            return False
    return heading(state, start, end, silent)


def _underlined(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """CommonMark would make a heading of any number of lines above a rule."""
    is_underlined = start + 1 < end and _UNDERLINE.fullmatch(line_text(state, start + 1))
    if not is_underlined or _CODE.fullmatch(line_text(state, start)):
        return False
    return lheading(state, start, start + 2, silent)
