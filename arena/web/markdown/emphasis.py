"""Tells emphasis from arithmetic, names and wildcards.

CommonMark goes by the spaces and punctuation beside a mark. That eats the marks in `2*3*4` and `__init__`, and misses
bold in Chinese and Japanese, which put no space beside it. Here, emphasis opens only where a word can begin.
"""

import re
import string

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter

# Thai, Lao, Chinese, Japanese and Korean, in which a word can begin or end beside any letter.
_UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"

_RUN = re.compile(r"\*+|_+")
# As __init__, __cdecl, __FILE__, _MSC_VER and a blank to fill in are.
_NO_MARKUP = re.compile(r"__[a-z]\w*|__[A-Z][A-Z0-9_]*__|_[A-Za-z0-9]+_[A-Za-z0-9]\w*|_{3,}", re.ASCII)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
_OPERAND_END = re.compile(r"[A-Za-z0-9α-ω)\]}|]")
_UNCLOSED_BRACKET = re.compile(r"[(\[{][^()\[\]{}\uff09]*\Z")  # *a = (char*)
_STANDS_FOR_A_WORD = "x"  # in place of code, a formula or a link
_QUOTING = "\"'-/|"  # on both sides of a run, as in "*" and -*-, they show that it is meant

# The neighbours that make one asterisk an operator or a wildcard, as in (a)*b, COUNT(*), .* and /* a comment */.
_BEFORE_NO_OPENER = ")]}./\\^%"
_AFTER_NO_OPENER = ")]}/.,;=+?"
_BEFORE_NO_CLOSER = "([{/\\"
_AFTER_NO_CLOSER = "([{"


def emphasis_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.at("emphasis", _tokenize)
    parser.inline.ruler2.after("balance_pairs", "doubtful_pairs", _undo_doubtful_pairs)


def _tokenize(state: StateInline, silent: bool) -> bool:
    """Takes a run of marks, and notes whether it could open or close emphasis. The parser pairs the runs later."""
    mark = state.src[state.pos]
    if silent or mark not in "*_":
        return False
    if name := _NO_MARKUP.match(state.src, state.pos, state.posMax):
        state.pending += name[0]
        state.pos = name.end()
        return True

    run = _RUN.match(state.src, state.pos, state.posMax)
    assert run is not None
    before = state.src[state.pos - 1] if state.pos else " "
    after = state.src[run.end()] if run.end() < state.posMax else " "
    if before == after and before in _QUOTING:
        opens = closes = False
    elif mark == "*" and len(run[0]) > 1:
        opens, closes = _as_bold(before, after)
    else:
        opens, closes = _as_italic(before, after)
    if len(run[0]) == 1:  # which must not take half of a bold's opener, as in **a 5* hotel**
        closes = closes and any(earlier.open and earlier.length % 2 for earlier in state.delimiters)
    for _ in run[0]:
        state.push("text", "", 0).content = mark
        token = len(state.tokens) - 1
        state.delimiters.append(Delimiter(ord(mark), len(run[0]), token, end=-1, open=opens, close=closes))
    state.pos = run.end()
    return True


def _as_bold(before: str, after: str) -> tuple[bool, bool]:
    """Whether a run between these characters opens, and whether it closes. It may close in a word: **S**pecific."""
    follows_an_operand = bool(_OPERAND_END.match(before)) and not _UNSPACED_LETTER.match(after)
    is_a_power = follows_an_operand and after.isdigit()
    opens = not after.isspace() and not follows_an_operand
    closes = not before.isspace() and not is_a_power
    return opens, closes


def _as_italic(before: str, after: str) -> tuple[bool, bool]:
    """The same for underscores and for one asterisk, which between letters of any script is a product."""
    begins_a_word = not _LETTER_OR_DIGIT.match(before) and before not in _BEFORE_NO_OPENER
    ends_a_word = not _LETTER_OR_DIGIT.match(after) and after not in _AFTER_NO_CLOSER
    opens = begins_a_word and not after.isspace() and after not in _AFTER_NO_OPENER
    closes = ends_a_word and not before.isspace() and before not in _BEFORE_NO_CLOSER
    return opens, closes


def _undo_doubtful_pairs(state: StateInline) -> None:
    for opener in state.delimiters:
        if opener.end < 0 or chr(opener.marker) not in "*_":
            continue
        between = state.tokens[opener.token + 1 : state.delimiters[opener.end].token]
        text = "".join(token.content if token.type == "text" else _STANDS_FOR_A_WORD for token in between)
        if _is_doubtful(chr(opener.marker), text.strip("*_")):
            opener.end = -1


def _is_doubtful(mark: str, text: str) -> bool:
    """Whether two marks around this text are more likely two operators that happen to face each other."""
    is_only_punctuation = all(character in string.punctuation for character in text)  # ***-**-1234
    is_a_path = text.startswith("/") and text.endswith("/")  # **/tests/**
    is_over_lines = mark == "_" and "\n" in text
    return is_only_punctuation or is_a_path or is_over_lines or bool(_UNCLOSED_BRACKET.search(text))
