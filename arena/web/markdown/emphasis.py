"""Tells emphasis from arithmetic, names and wildcards.

CommonMark goes by the spaces and punctuation beside a mark. That eats the marks in `2*3*4` and `__init__`, and misses
bold in Chinese and Japanese, which put no space beside it. Here, emphasis opens only where a word can begin.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter

# Thai, Lao, Chinese, Japanese and Korean, in which a word can begin or end beside any letter.
_UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"

_RUN = re.compile(r"\*+|_+")
_NAME = re.compile(r"__[a-z]\w*|__[A-Z][A-Z0-9_]*__", re.ASCII)  # as __init__, __cdecl and __FILE__ are
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_SPACED_LETTER_OR_DIGIT = re.compile(f"[^\\W_{_UNSPACED}]")

# The neighbours that make one asterisk an operator or a wildcard, as in (a)*b, COUNT(*), .* and /* a comment */.
_BEFORE_NO_OPENER = ")]}./\\^%"
_AFTER_NO_OPENER = ")]}/,;=+?"
_BEFORE_NO_CLOSER = "([{/\\"
_AFTER_NO_CLOSER = "([{"


def emphasis_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.at("emphasis", _tokenize)


def _tokenize(state: StateInline, silent: bool) -> bool:
    """Takes a run of marks, and notes whether it could open or close emphasis. The parser pairs the runs later."""
    mark = state.src[state.pos]
    if silent or mark not in "*_":
        return False
    if name := _NAME.match(state.src, state.pos, state.posMax):
        state.pending += name[0]
        state.pos = name.end()
        return True

    run = _RUN.match(state.src, state.pos, state.posMax)
    assert run is not None
    before = state.src[state.pos - 1] if state.pos else " "
    after = state.src[run.end()] if run.end() < state.posMax else " "
    if mark == "*" and len(run[0]) > 1:
        opens, closes = _as_bold(before, after)
    else:
        opens, closes = _as_italic(before, after)
    for _ in run[0]:
        state.push("text", "", 0).content = mark
        token = len(state.tokens) - 1
        state.delimiters.append(Delimiter(ord(mark), len(run[0]), token, end=-1, open=opens, close=closes))
    state.pos = run.end()
    return True


def _as_bold(before: str, after: str) -> tuple[bool, bool]:
    """Whether a run between these characters opens, and whether it closes. It may close in a word: **S**pecific."""
    follows_an_operand = bool(_SPACED_LETTER_OR_DIGIT.match(before)) or before in ")]"
    is_a_power = follows_an_operand and after.isdigit()
    opens = not after.isspace() and not follows_an_operand and after != "/"
    closes = not before.isspace() and not is_a_power
    return opens, closes


def _as_italic(before: str, after: str) -> tuple[bool, bool]:
    """The same for underscores and for one asterisk, which between letters of any script is a product."""
    begins_a_word = not _LETTER_OR_DIGIT.match(before) and before not in _BEFORE_NO_OPENER
    ends_a_word = not _LETTER_OR_DIGIT.match(after) and after not in _AFTER_NO_CLOSER
    opens = begins_a_word and not after.isspace() and after not in _AFTER_NO_OPENER
    closes = ends_a_word and not before.isspace() and before not in _BEFORE_NO_CLOSER
    return opens, closes
