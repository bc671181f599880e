"""Finds TeX in Markdown, before Markdown eats its backslashes, and marks it for KaTeX in the browser."""

import re
from collections.abc import Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# Unicode reserves these for a program's own use. They are taken out of every text, so only we can mark maths.
MARKS = "\ufdd0\ufdd1\ufdd2\ufdd3"
DELIMITERS: list[dict[str, str | bool]] = [
    {"left": MARKS[0], "right": MARKS[1], "display": False},
    {"left": MARKS[2], "right": MARKS[3], "display": True},
]

_MAX_BLOCK_LINES = 60
_CLOSERS = {"$$": "$$", "\\[": "\\]"}
_DISPLAY = re.compile(r"\$\$([^$`]{1,2000})\$\$|\\\[([^`]{1,2000}?)\\\]")
_INLINE = re.compile(r"\\\(([^`]{1,2000}?)\\\)|(?<![\w$])\$([^\s$`](?:[^$`\n]{0,500}[^\s$`\\])?)\$(?![\w${(])")
_TEX = re.compile(r"[\\^_{}]|^\D.*=")
_PROSE = re.compile(r"\s[^\W\d_]{2,}|[^\W\d_]{2,}\s|[-/,:;–(]$")


def maths_plugin(markdown: MarkdownIt) -> None:
    markdown.inline.ruler.before("escape", "maths", _inline)
    markdown.block.ruler.before("table", "maths", _block, {"alt": ["paragraph", "list", "blockquote"]})
    markdown.add_render_rule("maths", _render)


def _inline(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "$\\":
        return False
    found = _DISPLAY.match(state.src, state.pos, state.posMax) or _INLINE.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    tex = found[1] or found[2]
    if found[0].startswith("$") and _PROSE.search(tex) and not _TEX.search(tex):
        return False  # "$5 or 5$": money
    if not silent:
        token = state.push("maths", "", 0)
        token.content = tex
        token.block = found.re is _DISPLAY
    state.pos = found.end()
    return True


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Takes maths on lines of its own, which could otherwise be taken for a list or a heading."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()

    closer = _CLOSERS.get(line(start)[:2])
    if closer is None or closer in line(start)[2:] or state.is_code_block(start):
        return False
    following = range(start + 1, min(end, start + _MAX_BLOCK_LINES))
    last = next((number for number in following if closer in line(number)), None)
    if last is None or not line(last).endswith(closer):
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content = "\n".join(map(line, range(start, last + 1)))[2:-2]
        token.block = True
        state.line = last + 1
    return True


def _render(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    token = tokens[index]
    marks = DELIMITERS[token.block]
    return f'<span class="maths">{marks["left"]}{escape(token.content)}{marks["right"]}</span>'
