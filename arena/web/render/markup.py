"""Turns other people's text into HTML in which nothing is lost, runs or loads.

Gradio's own Markdown deletes `<int>` from `List<int>` and fetches remote images, and either could change a vote.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from arena.web.render.maths import MARKS, maths_plugin
from arena.web.render.tables import with_whole_rows

_MAX_HIGHLIGHTED_CHARS = 20_000
_MAX_NESTING = 60
_LONGEST_CLOSER_CHARS = 16
_LONGEST_PATH_CHARS = 260
_CLOSER = re.compile(r"</\w+>\n?\Z")
_LANGUAGE = re.compile(r"[\w+#.-]*")
_WINDOWS_PATH = re.compile(r"\b[A-Za-z]:(\\\S*)?$")
_UNMARK = dict.fromkeys(map(ord, MARKS), "\ufffd")


def plain(text: str) -> str:
    """Escapes text that is to show as written. The result is one line, as `gr.Markdown` needs."""
    return escape(text.translate(_UNMARK)).replace("\r", "&#13;").replace("\n", "&#10;")


@lru_cache(maxsize=512)  # earlier turns are drawn again with every frame
def markdown(text: str) -> str:
    """Renders a whole answer."""
    return _render(_parse(text))


class Draft:
    """Renders a growing text, parsing only its last blocks again. The whole answer is rendered afresh at the end."""

    def __init__(self) -> None:
        self._settled = self._html = ""

    def render(self, text: str) -> str:
        """The HTML so far. Its last tags are left open, so that Gradio can send a frame as an appended piece."""
        if not text.startswith(self._settled):
            self._settled = self._html = ""
        tail = text[len(self._settled) :]
        tokens = _parse(tail)
        html = self._html + _render(tokens)
        if "\r" not in tail:  # which the parser would count as a line's end
            self._settle(tokens, tail.split("\n"))
        while closer := _CLOSER.search(html, max(0, len(html) - _LONGEST_CLOSER_CHARS)):
            html = html[: closer.start()]
        return html

    def _settle(self, tokens: list[Token], lines: list[str]) -> None:
        boundary = _last_boundary(tokens, lines)
        if boundary:
            index, line = boundary
            self._settled += "".join(f"{own}\n" for own in lines[:line])
            self._html += _render(tokens[:index])


def _last_boundary(tokens: list[Token], lines: list[str]) -> tuple[int, int] | None:
    """The token and the line that start the last block which can no longer turn out to continue the one before."""
    for index, token in reversed(list(enumerate(tokens))):
        if index and token.level == 0 and token.map:
            line = token.map[0]
            if line + 1 < len(lines) or (tokens[index - 1].type == "paragraph_close" and not lines[line - 1]):
                return index, line
    return None


def _parse(text: str) -> list[Token]:
    if not text:
        return []
    parser = _parser()
    source = text.translate(_UNMARK)
    tokens = parser.parse(source)
    mended = with_whole_rows(source, tokens)
    if mended != source:
        tokens = parser.parse(mended)
    for token in tokens:
        if token.type == "fence" and not _LANGUAGE.fullmatch(token.info.strip()):  # code on the fence's own line
            token.content = f"{token.info}\n{token.content}"
            token.info = ""
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):  # the parser drops what lies deeper
        return [Token("html_block", "", 0, content=f'<p class="as-written">{plain(text)}</p>')]
    return tokens


def _render(tokens: list[Token]) -> str:
    return str(_parser().renderer.render(tokens, _parser().options, {}))


def code_colours() -> str:
    """The style sheet for highlighted code, in both colour schemes."""
    schemes = {".answer pre": "default", ".dark .answer pre": "github-dark"}
    rules: list[str] = []
    for selector, style in schemes.items():
        rules += HtmlFormatter(style=style).get_token_style_defs(selector)  # type: ignore[no-untyped-call]
    return "\n".join(rules)


@cache
def _parser() -> MarkdownIt:
    options = {"html": False, "breaks": True, "highlight": _highlight, "maxNesting": _MAX_NESTING}
    # `&lt;` stays as written, and so does a line that looks like a link's definition.
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).disable(["entity", "reference"])
    parser.validateLink = lambda url: url.lower().startswith(("http://", "https://", "mailto:"))  # type: ignore[method-assign]
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("image", _image)
    parser.inline.ruler.before("escape", "path", _path_separator)
    return parser.use(maths_plugin)


def _path_separator(state: StateInline, silent: bool) -> bool:
    """Keeps a backslash in a Windows path, where it escapes nothing."""
    if state.src[state.pos] != "\\":
        return False
    if not _WINDOWS_PATH.search(state.src, max(0, state.pos - _LONGEST_PATH_CHARS), state.pos):
        return False
    if not silent:
        state.pending += "\\"
    state.pos += 1
    return True


def _link(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    url = escape(str(tokens[index].attrs["href"]))
    return f'<a href="{url}" title="{url}" target="_blank" rel="noopener noreferrer nofollow">'


def _image(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return escape(f"![{tokens[index].content}]({tokens[index].attrs['src']})")


def _highlight(code: str, language: str, _: str) -> str:
    """Colours code in a known language. An empty result leaves it plain."""
    lexer = _lexer(language.lower()) if language and len(code) <= _MAX_HIGHLIGHTED_CHARS else None
    return highlight(code, lexer, _formatter()) if lexer else ""


@cache
def _formatter() -> "HtmlFormatter[str]":
    return HtmlFormatter(nowrap=True)


@lru_cache(maxsize=256)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None
