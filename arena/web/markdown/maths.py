"""Finds TeX, before Markdown eats its backslashes, and tells it from prices and variables. The browser typesets it."""

import re
from collections.abc import Sequence
from functools import partial
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from arena.web.markdown.lines import line_text

GROWING = "growing"
"""The key, in a parse's environment, that says that the text is not yet whole."""

_MAX_BLOCK_LINES = 60
_ENVIRONMENT = r"(?:align(?:ed|at)?|equation|gather(?:ed)?|split|cases|array|[pbBvV]?matrix)\*?"
_OPENER = re.compile(rf"\$\$|\\\[|\\begin\{{({_ENVIRONMENT})\}}")
_CLOSERS = {"$$": "$$", "\\[": "\\]"}

# No formula holds a backtick, so none reaches into code.
_BARE = re.compile(rf"(?P<tex>\\begin\{{({_ENVIRONMENT})\}}[^`]{{1,4000}}?\\end\{{\2\}})")
_BRACKETS = re.compile(r"\\\[(?P<tex>[^`]{1,4000}?)\\\]")
_PARENTHESES = re.compile(r"\\\((?P<tex>[^`]{1,2000}?)\\\)")
_TWO_DOLLARS = re.compile(r"\$\$(?P<tex>(?:\\[^`]|[^$`\\]){1,4000})\$\$")
_ONE_DOLLAR = re.compile(r"(?:(?<![A-Za-z0-9$])|(?=\$[_^\\]))\$(?P<tex>(?:\\[^`\n]|[^$`\\\n]){1,500})\$(?![0-9${(_])")

_CODE_SPAN = re.compile(r"`[^`]*`")
_COMMAND = re.compile(r"\\(?:[A-Za-z]{2}|[$%,{])")
_SCRIPT = re.compile(r"\^|_[{\w]\b|_\{")
_OPERATOR = re.compile(r"[=<>^+]|\s[-*/]\s|\w\(\w|_[{\w]\b")
_PATTERN = re.compile(r"[a-z]{4,}|.*\.\*.*")  # a group in sed or grep
_WORD = r"\b(?!(?:sin|cos|tan|log|ln|exp|mod|max|min|d[txyz])\b)[^\W\d_]{2,}\b"
_PROSE = re.compile(rf"[\w,.]\s+{_WORD}|{_WORD}[,.]?\s+\w|[^\x00-\u2e7f]|\*\*")
_DANGLING = re.compile(r"[-+*/=:;(\[–<>&\"]$|^[^=]*[,.]$|^[^|]*\|$")
_ORDINAL_OR_NO_WORD = re.compile(r"(?:th|st|nd|rd|s)?(?![A-Za-z])")


def maths_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("escape", "maths", _inline)
    parser.block.ruler.before("table", "maths", _block, {"alt": ["paragraph", "list", "blockquote"]})
    parser.block.ruler.at("list", _list, {"alt": ["paragraph", "blockquote"]})
    parser.add_render_rule("maths", _render)


def _inline(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "$\\":
        return False
    for form in (_TWO_DOLLARS, _ONE_DOLLAR, _PARENTHESES, _BRACKETS, _BARE):
        found = form.match(state.src, state.pos, state.posMax)
        if found and _is_maths(found):
            if not silent:
                _push(state, source=found[0], tex=found["tex"], display=form not in {_ONE_DOLLAR, _PARENTHESES})
            state.pos = found.end()
            return True
    return False


def _is_maths(found: re.Match[str]) -> bool:
    tex = found["tex"]
    if not tex.strip():
        return False
    if _COMMAND.search(tex):
        return True
    if found.re is _BRACKETS:  # not \[1\], which escapes a citation
        return bool(_OPERATOR.search(tex)) or tex[0].isspace()
    if found.re is _TWO_DOLLARS:  # not "rated $$ or maybe $$"
        return bool(_OPERATOR.search(tex)) or not _PROSE.search(tex)
    if found.re is _ONE_DOLLAR:
        return _is_between_its_own_dollars(tex, found)
    is_in_sed = found.string.endswith("s/", 0, found.start())
    return not is_in_sed and not _PATTERN.fullmatch(tex)


def _is_between_its_own_dollars(tex: str, found: re.Match[str]) -> bool:
    """As opposed to what lies between two prices, "$5 or 10$", or two variables, "$a = $b"."""
    if tex[0].isspace() != tex[-1].isspace() or not _ORDINAL_OR_NO_WORD.match(found.string, found.end()):
        return False
    if _SCRIPT.search(tex):
        return True
    if tex[0].isspace() and not _OPERATOR.search(tex) and re.search(_WORD, tex):  # "$ and $"
        return False
    return not _PROSE.search(tex) and not _DANGLING.search(tex.rstrip())


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Takes maths on lines of its own, which could otherwise be taken for a list or a heading."""
    opener = _OPENER.match(state.src, state.bMarks[start] + state.tShift[start])
    if opener is None or state.is_code_block(start) or (silent and _is_within_a_formula(state, start)):
        return False

    line = partial(line_text, state)
    environment = opener[1]
    closer = f"\\end{{{environment}}}" if environment else _CLOSERS[opener[0]]
    if closer in line(start).removeprefix(opener[0]):
        return False
    following = range(start + 1, min(end, start + _MAX_BLOCK_LINES))
    last = next((number for number in following if closer in line(number) or "`" in line(number)), None)
    is_closed = last is not None and line(last).endswith(closer) and "`" not in line(last)
    runs_to_the_end = last is None and state.eMarks[following.stop - 1] >= len(state.src.rstrip())
    may_yet_close = state.env.get(GROWING) and runs_to_the_end
    if not is_closed and not may_yet_close:
        return False
    if not silent:
        stop = following.stop if last is None else last + 1
        source = "\n".join(map(line, range(start, stop)))
        tex = source if environment else source[len(opener[0]) : -len(closer)]
        _push(state, source=source, tex=tex if is_closed else "", display=True).map = [start, stop]
        state.line = stop
    return True


def _list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line "+ b" is no item if it is part of a formula that began in the middle of a paragraph."""
    return list_block(state, start, end, silent) and not (silent and _is_within_a_formula(state, start))


def _is_within_a_formula(state: StateBlock, line: int) -> bool:
    """Whether the paragraph that is being read has an open formula at this line."""
    if state.parentType != "paragraph":
        return False
    so_far = _CODE_SPAN.sub("", state.src[state.bMarks[state.line] : state.bMarks[line]])
    return so_far.count("$$") % 2 == 1 or so_far.count("\\[") > so_far.count("\\]")


def _push(state: StateBlock | StateInline, source: str, tex: str, display: bool) -> Token:
    token = state.push("maths", "", 0)
    token.content = source
    token.meta = {"tex": tex, "display": display}
    return token


def _render(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """The source as written, which stays if the formula cannot be typeset."""
    token = tokens[index]
    classes = "maths display" if token.meta["display"] else "maths"
    return f'<span class="{classes}" dir="ltr" data-tex="{escape(token.meta["tex"])}">{escape(token.content)}</span>'
