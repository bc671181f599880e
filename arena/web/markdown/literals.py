"""Backslashes, spaces and prompts that CommonMark drops, and that code outside a fence depends on."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote
from markdown_it.rules_inline import StateInline

_MARKS = "*_`$#~|<>"  # that a model escapes wherever they stand
_LINE_MARKS = ".-+)"  # that it escapes only where they would begin a list
_LONGEST_WORD_CHARS = 260
_LIST_NUMBER = re.compile(r"\d{0,9}")
_WORD_END = re.compile(r"\S*")
_CODE_LIKE = re.compile(r"\\[^*_`$#~|<>\s]|[A-Za-z]:\\")  # a path, a pattern or a command
_PYTHON_PROMPT = ">>> "


def literals_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.at("escape", _backslash)
    parser.inline.ruler.at("newline", _newline)
    parser.block.ruler.at("blockquote", _quotation, {"alt": ["paragraph", "blockquote", "list"]})


def _backslash(state: StateInline, silent: bool) -> bool:
    """Drops a backslash only where it can be nothing but an escape. Either way, a mark after it is no markup."""
    if state.src[state.pos] != "\\":
        return False
    following = state.src[state.pos + 1 : min(state.pos + 2, state.posMax)]
    if not following or following not in f"{_MARKS}{_LINE_MARKS}\\[]":
        following = ""
    if not silent:
        is_escape = following and _is_escape(state.src, state.pos, following)
        state.pending += following if is_escape else f"\\{following}"
    state.pos += 1 + len(following)
    return True


def _is_escape(text: str, position: int, following: str) -> bool:
    nearby = text[max(0, position - _LONGEST_WORD_CHARS) : position]
    rest = _WORD_END.match(text, position, position + _LONGEST_WORD_CHARS)
    assert rest is not None
    if following in _LINE_MARKS:
        line_so_far = nearby.rpartition("\n")[2]
        return rest[0] == f"\\{following}" and bool(_LIST_NUMBER.fullmatch(line_so_far))
    word = nearby.replace("\n", " ").rpartition(" ")[2] + rest[0]
    return following in _MARKS and not _CODE_LIKE.search(word)


def _newline(state: StateInline, silent: bool) -> bool:
    """Keeps a line break, and the next line's indentation. The page shows a paragraph's spaces as they are."""
    if state.src[state.pos] != "\n":
        return False
    if not silent:
        state.pending = state.pending.rstrip(" ") + "\n"
    state.pos += 1
    return True


def _quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if state.src.startswith(_PYTHON_PROMPT, state.bMarks[start] + state.tShift[start]):
        return False
    return blockquote(state, start, end, silent)
