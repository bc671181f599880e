"""Links that only a click can follow. Images, and links of any other kind, stay as written."""

import re
from collections.abc import Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, link
from markdown_it.token import Token

_SCHEMES = ("http://", "https://", "mailto:")
_LABEL = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]{0,100}\]){0,500}\]\(")


def links_plugin(parser: MarkdownIt) -> None:
    parser.disable("reference")  # or a line such as `[1]: https://…` would vanish
    parser.validateLink = lambda url: url.lower().startswith(_SCHEMES)  # type: ignore[method-assign]
    parser.normalizeLinkText = lambda link: link  # type: ignore[method-assign]
    parser.inline.ruler.at("link", _link)
    parser.inline.ruler.at("image", _image_as_text)
    parser.add_render_rule("link_open", _render)


def _link(state: StateInline, silent: bool) -> bool:
    """The parser's own search for a label takes most of a second on a long run of brackets."""
    return bool(_LABEL.match(state.src, state.pos, state.posMax)) and link(state, silent)


def _image_as_text(state: StateInline, silent: bool) -> bool:
    if not state.src.startswith("![", state.pos, state.posMax):
        return False
    if not silent:
        state.pending += "!["
    state.pos += len("![")
    return True


def _render(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    attributes = tokens[index].attrs
    url = escape(str(attributes["href"]))
    title = escape(f"{attributes['href']} {attributes.get('title', '')}".strip())
    return f'<a href="{url}" title="{title}" target="_blank" rel="noopener noreferrer nofollow">'
