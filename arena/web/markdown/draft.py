"""Renders an answer while it is being written, so that each frame costs only as much as is new."""

import re
from dataclasses import dataclass

from markdown_it.token import Token

from arena.web.markdown.parser import parse, render

_LARGE_BLOCK_CHARS = 800
_LEAST_GROWTH = 0.15  # of a large block, before it is parsed again
_LETTER = re.compile(r"[^\W\d_]")
_MARKUP = re.compile(r"[\n*_`$\\~]")  # that shows at once. A link waits for the end of its line
_LISTS = {"bullet_list_open", "ordered_list_open"}
_PROSE_ENDS = {"paragraph_close", "heading_close"}


@dataclass(frozen=True)
class Piece:
    """What a page must do to its copy of an answer. An empty one changes nothing."""

    restart: bool = False  # first throw all of it away, since the text has been taken back
    finished: str = ""  # HTML to add for good. A list that is marked `data-continues` joins the one before it
    open: str | None = None  # HTML to follow that, in place of the last piece's `open`
    text: str = ""  # plain text to add at the end of what is open


class Draft:
    """A block, or an item of a list, is rendered for good once the next has begun. Only the last is parsed again."""

    def __init__(self) -> None:
        self._restart()

    def _restart(self) -> None:
        self._shown = ""
        self._seen = 0  # characters, as the next two
        self._parsed = 0
        self._settled = 0  # whose HTML is final
        self._in_a_list = False  # the rest begins with a further item of the last list
        self._fence = ""  # the marks that would close the code block which the text ends in
        self._in_prose = False

    def advance(self, text: str) -> Piece:
        """Takes all of the text so far."""
        text = _with_plain_line_ends(text.rstrip(" \t\r"))  # what the parser would strip comes with the next word
        restart = self._follow(text)
        has_paused = len(text) == self._seen
        self._seen = len(text)
        new = text[len(self._shown) :]
        tail = text[self._settled :]
        if self._is_more_of_the_same(new, tail):
            self._shown = text
            return Piece(restart, text=new)
        if not has_paused and self._is_too_soon(text, tail):
            if not self._in_prose:  # a table's next rows can wait
                return Piece(restart)
            self._shown = text
            return Piece(restart, text=new)

        self._shown = text
        self._parsed = len(text)
        tokens = self._parse(tail, growing=True)
        self._fence = _open_fence(tokens, tail)
        self._in_prose = _ends_in_prose(tokens, tail)
        finished, unfinished = self._settle(tokens, tail.split("\n"))
        return Piece(restart, render(finished), render(unfinished))

    def finish(self, text: str) -> Piece:
        """Takes the whole text."""
        text = _with_plain_line_ends(text)
        restart = self._follow(text)
        return Piece(restart, render(self._parse(text[self._settled :], growing=False)), open="")

    def _follow(self, text: str) -> bool:
        """Starts again, and says so, unless the text carries on from what was shown."""
        if text.startswith(self._shown):
            return False
        self._restart()
        return True

    def _is_more_of_the_same(self, new: str, tail: str) -> bool:
        """Whether the new text only lengthens the last paragraph or block of code."""
        if self._fence:
            return self._fence not in tail[-len(new) - len(self._fence) + 1 :] or not new
        return not new or (self._in_prose and not _MARKUP.search(new))

    def _is_too_soon(self, text: str, tail: str) -> bool:
        """Whether the open block is so large that it must grow further before it is parsed again."""
        is_large = len(tail) > _LARGE_BLOCK_CHARS and not self._fence
        return is_large and len(text) - self._parsed < _LEAST_GROWTH * len(tail)

    def _parse(self, tail: str, growing: bool) -> list[Token]:
        tokens = parse(tail, growing)
        if self._in_a_list and tokens and tokens[0].type in _LISTS:
            tokens[0].attrs["data-continues"] = ""
        return tokens

    def _settle(self, tokens: list[Token], lines: list[str]) -> tuple[list[Token], list[Token]]:
        """Splits the tokens into those that are final, and the rest."""
        index = next((index for index in reversed(range(1, len(tokens))) if _is_boundary(tokens, index, lines)), None)
        if index is None:
            return [], tokens
        self._settled += sum(len(line) + 1 for line in lines[: _first_line(tokens[index])])
        self._in_a_list = tokens[index].type == "list_item_open"
        finished = tokens[:index]
        if not self._in_a_list:
            return finished, tokens[index:]
        opening = next(token for token in reversed(finished) if token.level == 0)
        closing = next(token for token in tokens[index:] if token.level == 0)
        return [*finished, closing], [opening.copy(attrs={"data-continues": ""}), *tokens[index:]]


def _is_boundary(tokens: list[Token], index: int, lines: list[str]) -> bool:
    """Whether this token begins a block, or an item, that no later text can join to the one before."""
    token = tokens[index]
    is_further_item = token.type == "list_item_open" and token.level == 1 and tokens[index - 1].level == 1
    if not token.map or not (token.level == 0 or is_further_item):
        return False
    line = _first_line(token)
    whole_lines = len(lines) - 1 - line
    if is_further_item or not lines[line - 1].strip():  # a letter shows what kind of line it is
        return whole_lines >= 1 or bool(_LETTER.search(lines[line]))
    if token.type == "maths":  # which is the last paragraph's text after all, if it never closes
        return False
    return whole_lines >= 2  # the second can make a table's header of the first


def _first_line(token: Token) -> int:
    assert token.map is not None
    return token.map[0]


def _open_fence(tokens: list[Token], tail: str) -> str:
    """The marks of the unindented fence whose code the text ends in, if it does."""
    if not tokens or tokens[-1].type != "fence":
        return ""
    fence = tokens[-1]
    is_open = fence.content and tail.endswith(f"{fence.markup}{fence.info}\n{fence.content}")
    return fence.markup if is_open else ""


def _ends_in_prose(tokens: list[Token], tail: str) -> bool:
    """Whether the last line is far enough into a paragraph or a heading that more words cannot change what it is."""
    last = next((index for index in reversed(range(len(tokens))) if tokens[index].nesting == 0), None)
    if last is None or tokens[last].type != "inline" or tokens[last + 1].type not in _PROSE_ENDS:
        return False
    return bool(_LETTER.search(tail.rpartition("\n")[2]))


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
