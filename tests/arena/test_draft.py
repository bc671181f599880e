"""An answer that is sent in pieces comes to the same as one that is rendered whole, for about the same work."""

import random
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from arena.web.markdown import Draft, markdown
from arena.web.markdown import draft as module
from tests.support.reading import Parsed


class Copy:
    """What a page makes of the pieces."""

    def __init__(self):
        self.finished = self.open = self.text = ""

    def add(self, piece):
        if piece.restart:
            self.finished = self.open = self.text = ""
        self.finished += piece.finished
        if piece.open is not None:
            self.open, self.text = piece.open, ""
        assert self.open or not piece.text
        self.text += piece.text

    @property
    def html(self):
        return re.sub(r'</[ou]l>\n<[ou]l data-continues="">\n', "", self.finished + self.open)

    @property
    def letters(self):
        return re.sub(r"\s", "", Parsed(self.html).text + self.text)


def streamed(text, cuts):
    draft, copy = Draft(), Copy()
    for cut in cuts:
        copy.add(draft.advance(text[:cut]))
    copy.add(draft.finish(text))
    return copy.html.replace(">\n", ">")


def whole(text):
    return markdown(text).replace(">\n", ">")


PARTS = [
    "word ",
    "\n",
    "\n\n",
    "\r\n",
    "- ",
    "1. ",
    "```\n",
    "# ",
    "**b** ",
    "> ",
    "    ",
    "  ",
    "$$\n",
    "x = 1",
    "---\n",
]
PARTS += ["| a | b |\n", "|-|-|\n", "عرب "]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
def test_any_text_streams_to_what_it_is_whole(text):
    assert streamed(text, range(len(text))) == whole(text)


def test_real_answers_stream_to_what_they_are_whole(real_answers):
    chance = random.Random(0)
    for answer in real_answers:
        cuts = sorted(chance.sample(range(len(answer)), len(answer) // 80))
        assert streamed(answer, cuts) == whole(answer)


def test_each_frame_shows_all_the_text_so_far():
    text = "# Title\n\nSome **bold** words, and more.\n\n1. One item\n2. Two\n\n```py\nif a:\n    b()\n```\nThe end."
    draft, copy = Draft(), Copy()
    for end in range(len(text)):
        copy.add(draft.advance(text[:end]))
        if not text[:end].endswith("`"):
            assert copy.letters == re.sub(r"\s", "", Parsed(markdown(text[:end])).text), text[:end]


def test_an_answer_that_has_ended_shows_whole_while_the_other_goes_on(real_answers):
    for answer in real_answers[::3]:
        draft, copy = Draft(), Copy()
        for end in [*range(0, len(answer), 100), len(answer), len(answer)]:
            copy.add(draft.advance(answer[:end]))
        last_word = re.findall(r"[^\W\d_]+", Parsed(markdown(answer)).text)[-1]
        assert last_word in copy.letters[-200:]


def test_text_that_is_taken_back_is_cleared():
    draft, copy = Draft(), Copy()
    for text in ("Let me think.\n\nHmm, well", "Paris"):
        copy.add(draft.advance(text))
    assert copy.letters == "Paris"


def test_long_code_lists_and_tables_are_parsed_a_few_times_over_and_not_once_a_frame(monkeypatch):
    parse, parsed = module.parse, []
    monkeypatch.setattr(module, "parse", lambda text, growing: parsed.append(len(text)) or parse(text, growing))
    code = "```js\n" + "const name = `value`;\n\n" * 700 + "```"
    items = "- An item with **bold** words\n" * 500
    table = "| a | b |\n|-|-|\n" + "| some | cells |\n" * 900
    for text, most in ((code, 1.1), (items, 3), (table, 12)):
        parsed.clear()
        streamed(text, range(0, len(text), 40))  # where parsing it all for each frame would be 200 times over
        assert sum(parsed) < most * len(text)
