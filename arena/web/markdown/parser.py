"""The parser, with all of our rules in place."""

from collections.abc import Sequence
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from arena.web.markdown.code import code_plugin
from arena.web.markdown.direction import direction_plugin
from arena.web.markdown.emphasis import emphasis_plugin
from arena.web.markdown.headings import headings_plugin
from arena.web.markdown.links import links_plugin
from arena.web.markdown.lists import lists_plugin
from arena.web.markdown.literals import literals_plugin
from arena.web.markdown.maths import GROWING, maths_plugin
from arena.web.markdown.tables import tables_plugin, with_whole_rows

_MAX_NESTING = 60
_PLUGINS = (
    code_plugin,
    emphasis_plugin,
    headings_plugin,
    links_plugin,
    lists_plugin,
    literals_plugin,
    maths_plugin,
    tables_plugin,
    direction_plugin,
)


def markdown(text: str) -> str:
    """Renders a whole answer."""
    return render(parse(text))


def parse(text: str, growing: bool = False) -> list[Token]:
    """`growing` says that more text is to come, which may close what is still open."""
    parser = _parser()
    tokens = parser.parse(text, {GROWING: growing})
    mended = with_whole_rows(text, tokens)
    if mended != text:
        tokens = parser.parse(mended, {GROWING: growing})
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):  # the parser drops what lies deeper
        return [Token("html_block", "", 0, content=f"<p>{escape(text)}</p>")]
    return tokens


def render(tokens: Sequence[Token]) -> str:
    parser = _parser()
    return str(parser.renderer.render(tokens, parser.options, {}))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _MAX_NESTING})
    parser.enable("strikethrough")
    parser.disable(["entity", "html_block", "html_inline"])  # `&lt;` and `<int>` stay as written
    for plugin in _PLUGINS:
        parser.use(plugin)
    return parser
