"""Blocks of code, each under its language. The browser colours them, and adds a button that copies."""

import re
from collections.abc import Sequence
from html import escape
from textwrap import indent

from markdown_it import MarkdownIt
from markdown_it.token import Token

_INDENT = "    "
_LABEL = re.compile(r"[\w+#./{}-]{0,30}([: ][\w =\"'./{},:-]{1,80})?")  # a language, and perhaps a file's name


def code_plugin(parser: MarkdownIt) -> None:
    parser.add_render_rule("fence", _render)
    parser.add_render_rule("code_block", _render)


def _render(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    language = tokens[index].info.strip()
    code = tokens[index].content
    if tokens[index].type == "code_block":  # most often the inner part of unfenced code, whose depth matters
        code = indent(code, _INDENT)
    if not _LABEL.fullmatch(language):  # the code began on the fence's own line
        code = f"{language}\n{code}"
        language = ""
    head = f'<div class="code-head"><span class="language">{escape(language)}</span></div>'
    return f'<div class="code" dir="ltr">{head}<pre tabindex="0"><code>{escape(code)}</code></pre></div>\n'
