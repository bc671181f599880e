from html.parser import HTMLParser

import pytest
from arena.web.render.markup import Draft, markdown, plain
from hypothesis import given
from hypothesis import strategies as st

from arena.web.render import markup

SAFE_TAGS = {"p", "br", "hr", "a", "em", "strong", "s", "code", "pre", "span", "blockquote", "ul", "ol", "li"}
SAFE_TAGS |= {"table", "thead", "tbody", "tr", "th", "td", "h1", "h2", "h3", "h4", "h5", "h6"}


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    "text",
    [
        "Use List<int> here",
        "<div>",
        "<script>alert(1)</script>",
        "<!-- hidden -->",
        "$5 and $10",
        "from $5-$10, or 5$ and 10$",
        "pay $5 or 5$ now",
        "$HOME/$USER and ${A}/${B}",
        "Rated $$ or maybe $$ tops",
        "write &lt; and &amp;",
        "![cat](http://example.org/cat.png)",
        "[1]: http://example.org",
        "[run](javascript:alert(1))",
        r"C:\dir\*.txt",
        "$5, so x = 2 gives 10$",
        ">" * 100 + " deep",
    ],
)
def test_text_shows_as_written(text):
    assert Parsed(markdown(text)).text.strip() == text


@pytest.mark.parametrize(
    ("text", "maths"),
    [
        (r"so \(a_1 < b_1\).", "\ufdd0a_1 < b_1\ufdd1"),
        ("so $x$, and", "\ufdd0x\ufdd1"),
        (r"$2 \times 3 * 4 * 5$", "\ufdd0" + r"2 \times 3 * 4 * 5" + "\ufdd1"),
        ("$$x^2$$", "\ufdd2x^2\ufdd3"),
        ("Thus:\n\\[\na\n- b\n=\nc\n\\]", "\ufdd2\na\n- b\n=\nc\n\ufdd3"),
    ],
)
def test_maths_reaches_the_typesetter_intact(text, maths):
    assert maths in Parsed(markdown(text)).text


def test_code_is_highlighted_and_holds_no_maths():
    html = markdown("```python\nif a < b: print('$x$')\n```")
    assert '<span class="k">if</span>' in html
    assert Parsed(html).text.strip() == "if a < b: print('$x$')"


pieces = ["<", ">", '"', "`", "```", "$", "$$", "\\(", "\\)", "[a](", "![a](", ")", "http://x", "\n", "\n\n", " ", "|"]
pieces += ["-|-", "**", "# ", "- ", "<img src=x onerror=y>", "javascript:", "html", "&#60;", "\ufdd0", "' onclick='"]


@given(st.lists(st.sampled_from(pieces), max_size=25).map("".join))
def test_no_text_makes_a_tag_that_runs_or_loads(text):
    for tag, attributes in Parsed(markdown(text)).tags:
        assert tag in SAFE_TAGS
        assert set(attributes) <= {"class", "href", "title", "target", "rel", "start"}
        assert attributes.get("href", "http://").startswith("http://")
    assert Parsed(plain(text)).text == text.replace("\ufdd0", "\ufffd")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("| a | b |\n|-|-|\n| `a || b` | or |", ["a || b", "or"]),
        ("| a | b |\n|-|-|\n| $P(A|B)$ | given |", ["P(A|B)", "given"]),
        ("| a | b |\n|-|-|\n| 1 | 2 | extra | more |", ["2 | extra | more"]),
        ('```print("hi")\nbye()\n```', ['print("hi")', "bye()"]),
    ],
)
def test_what_markdown_would_drop_is_kept(text, kept):
    assert [piece for piece in kept if piece in Parsed(markdown(text)).text] == kept


@given(
    st.lists(st.sampled_from(["word ", "\n", "\n\n", "- ", "1. ", "```\n", "# ", "**b** ", "> ", "    "]), max_size=30)
)
def test_a_streamed_answer_shows_the_words_that_the_whole_one_does(parts):
    draft = Draft()
    for end in range(len(parts) + 1):
        text = "".join(parts[:end])
        assert Parsed(draft.render(text)).text.split() == Parsed(markdown(text)).text.split()


def test_finished_paragraphs_of_a_streamed_answer_are_not_parsed_again(monkeypatch):
    draft, parse, parsed = Draft(), markup._parse, []
    monkeypatch.setattr(markup, "_parse", lambda text: parsed.append(text) or parse(text))
    for text in ("One.\n\nTw", "One.\n\nTwo.\n\nTh", "One.\n\nTwo.\n\nThree."):
        html = draft.render(text)
    assert parsed == ["One.\n\nTw", "Two.\n\nTh", "Three."]
    assert Parsed(html).text.split() == ["One.", "Two.", "Three."]
