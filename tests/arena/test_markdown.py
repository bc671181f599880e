"""What a voter reads is what the model wrote."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.web.markdown import markdown
from tests.support.reading import Parsed

CASES = Path(__file__).with_name("answers")
SAFE_TAGS = {"p", "br", "hr", "a", "em", "strong", "s", "code", "pre", "span", "blockquote", "ul", "ol", "li", "div"}
SAFE_TAGS |= {"bdi", "table", "thead", "tbody", "tr", "th", "td", "h1", "h2", "h3", "h4", "h5", "h6"}
SAFE_ATTRIBUTES = {"class", "href", "title", "target", "rel", "value", "dir", "tabindex", "data-tex"}


def case(name):
    return markdown((CASES / f"{name}.md").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        *("Use List<int> here", "<div>", "<script>alert(1)</script>", "<!-- hidden -->", "Use <br> for a break"),
        *("write &lt; and &amp;", "![cat](http://example.org/cat.png)", "[1]: http://example.org"),
        *("[run](javascript:alert(1))", "handlers[i](event)", ">" * 100 + " deep", ">>> print(1)\n1"),
        # Arithmetic, wildcards and names
        *("2*3*4 = 24", "a*b*c", "x**2 + y**2", "(a+b)*(c+d)*(e)", "2*(3)*(4)", "(x)**2 + (y)**2", "体积=长*宽*高"),
        *("COUNT(*) and SUM(*)", "match .*foo.* here", "/* one */ and /* two */", "*args and 2*3", "src/**/a/**/b"),
        *("**kwargs and x**2", "*.txt and *.md", "__init__ and __main__", "__FILE__", "snake_case_name"),
        *("void __cdecl f(void) __attribute__((used))", "Fill in ____ and ____."),
        *(
            "# -*- coding: utf-8 -*-\nimport a",
            "defined(_MSC_VER) or f##_",
            "Pass **kwargs to f(**kwargs).",
            "***-**-1234",
        ),
        *(
            "|x|**2 + |y|**2",
            "char *a = (char*) b;",
            "rm *.log backup*",
            '"___" and "___"',
            '"*" or "*"',
            "**/tests/**",
        ),
        # Backslashes
        *(r"^\d+\.\d+$", r"\\server\share", r"C:\dir\*.txt", r"\w+\*\d", r"a\.b", "make \\\n  all", r"see \[1\]"),
        *(r"sed 's/\(foo\)/\1/'", r"\[first_name\]"),
        # Dollars
        *("$5 and $10", "from $5-$10, or 5$ and 10$", "pay $5 or 5$ now", "$5, so x = 2 gives 10$", "US$5 and US$6"),
        *("$HOME/$USER and ${A}/${B}", "$a = $b + $c;", "$first.$last", "=$A$1*$B$2", "Rated $$ or maybe $$ tops"),
        *("价格从$5,000到$10,000", "$my_var and $other_var", r"^\d+$ or ^\w+$"),
        # Code with no fence
        *("# Set up logging\nlog = make()", "# One comment\n# and another", "def f():\n    return 1"),
    ],
)
def test_text_shows_as_written(text):
    shown = Parsed(markdown(text))
    assert shown.text.strip() == text
    assert shown.formulas == []


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("*one*, _two_ and (*three*)", "<em>one</em>, <em>two</em> and (<em>three</em>)"),
        ("***both***", "<em><strong>both</strong></em>"),
        ("**a *b* c**", "<strong>a <em>b</em> c</strong>"),
        ("**S**pecific", "<strong>S</strong>pecific"),
        ("**Note:**text", "<strong>Note:</strong>text"),
        ("**2*3*4** and **x**2 is**", "<strong>2*3*4</strong> and <strong>x**2 is</strong>"),
        ("Java**数组**和(注)**重要**", "Java<strong>数组</strong>和(注)<strong>重要</strong>"),
        (
            "**/api/users** and **1) `f()`**",
            '<strong>/api/users</strong> and <strong>1) <code dir="ltr">f()</code></strong>',
        ),
        ("**a 5* hotel**", "<strong>a 5* hotel</strong>"),
        ("__Two words__", "<strong>Two words</strong>"),
        ("**굵게(bold)**는", "<strong>굵게(bold)</strong>는"),
        (r"\*not\* my\_name for \$5", "*not* my_name for $5"),
        (r"1\. No list", "1. No list"),
        (
            "[a [1]](http://x)",
            '<a href="http://x" title="http://x" target="_blank" rel="noopener noreferrer nofollow">a [1]</a>',
        ),
    ],
)
def test_real_markup_still_counts(text, html):
    assert markdown(text) == f"<p>{html}</p>\n"


def test_arithmetic_keeps_every_character_beside_real_emphasis():
    written = (CASES / "arithmetic.md").read_text()
    expected = written.replace("*emphasis*", "emphasis").replace("**bold**", "bold")
    assert Parsed(case("arithmetic")).text.split() == expected.split()
    assert "<em>emphasis</em>" in case("arithmetic") and "<strong>bold</strong>" in case("arithmetic")


def test_bold_and_maths_work_beside_full_width_punctuation():
    html = case("chinese-and-japanese")
    assert re.findall("<strong>(.*?)</strong>", html) == ["注意\uff1a", "“白蜡”", "「松」", "「竹」"]
    assert Parsed(html).formulas == [r"\alpha", "E=mc^2"]


def test_every_formula_is_found_and_prices_are_not():
    assert Parsed(case("maths")).formulas == [
        *("2ab + 3", "n", r" a_n = \frac{1}{n} ", r"\$0.75", r"\text{Total} = 3 \times \$4"),
        "\\begin{align}\nx &= 1 \\\\\ny &= 2\n\\end{align}",
        r"\frac{1}{",
    ]


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        (r"so \(a_1 < b_1\).", "a_1 < b_1"),
        (r"$2 \times 3 * 4 * 5$", r"2 \times 3 * 4 * 5"),
        (r"5 $\mu$m", r"\mu"),
        ("$sin x + cos y$", "sin x + cos y"),
        ("$$x^2$$", "x^2"),
        ("so $|x - y|$ and", "|x - y|"),
        ("CO$_2$", "_2"),
        ("$x = 5.$", "x = 5."),
        (r"\[2x+3\]", "2x+3"),
        ("We have $$\na\n+ b\n$$ where", "\na\n+ b\n"),
        ("Thus:\n\\[\na\n- b\n\n=\nc\n\\]", "\na\n- b\n\n=\nc\n"),
        ("- $$\n  a\n  $$", "\na\n"),
    ],
)
def test_maths_reaches_the_typesetter_intact(text, tex):
    assert Parsed(markdown(text)).formulas == [tex]


def test_code_has_its_language_and_holds_no_markup():
    shown = Parsed(markdown("```python\nif a < b: print('$x$', **k)\n```"))
    assert shown.text == "pythonif a < b: print('$x$', **k)\n\n"
    assert shown.formulas == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("| a | b |\n|-|-|\n| `a || b` | or |", ["a || b", "or"]),
        ("| a | b |\n|-|-|\n| $P(A|B)$ | given |", ["P(A|B)", "given"]),
        ("| a | b |\n|-|-|\n| 1 | 2 | extra | more |", ["2 | extra | more"]),
        ('```print("hi")\nbye()\n```', ['print("hi")', "bye()"]),
        ("3. three\n2. two\n1. one", ["3. ", "2. ", "1. "]),
        ("def f():\n\n    return 1", ["    return 1"]),
    ],
)
def test_what_markdown_would_drop_is_kept(text, kept):
    assert [piece for piece in kept if piece in Parsed(markdown(text)).text] == kept


def test_a_sum_in_columns_keeps_its_sign():
    assert '<li class="plus">' in markdown("  12\n+ 34")


def test_a_rule_under_code_makes_no_heading_but_one_under_a_title_does():
    assert Parsed(markdown("int main() {\n}\n--------")).counts == {"p": 1, "hr": 1}
    assert Parsed(markdown("Title\n=====\n# Another\nSome prose.")).counts == {"h1": 2, "p": 1}


def test_a_break_in_a_cell_is_a_break():
    assert "packages<br>Easy" in case("table")


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Python هي لغة برمجة", '<p dir="rtl">Python هي لغة برمجة</p>'),
        ("مرحبا means hello to you", "<p>مرحبا means hello to you</p>"),
        ("والنتيجة 5 - 3 = 2 دائما", '<p dir="rtl">والنتيجة <bdi dir="ltr">5 - 3 = 2</bdi> دائما</p>'),
        ("ثم -5 + (-2) = -7 كذلك", '<bdi dir="ltr">-5 + (-2) = -7</bdi>'),
        ("ثم (مثل 2² - 1 = **3**) كذلك", '<bdi dir="ltr">2² - 1 = <strong>3</strong></bdi>)'),
        ("- שלום `a b c`", '<li dir="rtl">\n<p>שלום <code dir="ltr">a b c</code></p>'),
    ],
)
def test_a_block_runs_the_way_that_most_of_its_words_do(text, html):
    assert html in markdown(text)


pieces = ["<", ">", '"', "`", "```", "$", "$$", "\\(", "\\)", "[a](", "![a](", ")", "http://x", "\n", "\n\n", " ", "|"]
pieces += [
    "-|-",
    "**",
    "# ",
    "- ",
    "<img src=x onerror=y>",
    "javascript:",
    "html",
    "&#60;",
    "' onclick='",
    "عرب",
    "1<2",
]


@given(st.lists(st.sampled_from(pieces), max_size=25).map("".join))
def test_no_text_makes_a_tag_that_runs_or_loads(text):
    for tag, attributes in Parsed(markdown(text)).tags:
        assert tag in SAFE_TAGS
        assert set(attributes) <= SAFE_ATTRIBUTES
        assert attributes.get("href", "http://").startswith("http://")


@given(st.lists(st.tuples(st.sampled_from(["2", "x", "(a)", "宽"]), st.sampled_from(["*", " * ", " + "])), min_size=1))
def test_no_sum_loses_an_operator(terms):
    text = "".join(operand + operator for operand, operator in terms) + "1"
    assert Parsed(markdown(text)).text.strip() == text


# Real answers. What may go missing is told from the source alone, by rules that share nothing with the renderer.

LINE_MARKUP = re.compile(
    r"""^[ \t]*(?:
        (?:[-*_][ \t]*){3,}$ | =+[ \t]*$ | \|?(?:[ \t]*:?-+:?[ \t]*\|)+[ \t:-]*$   # a rule, or an underline
        | (?:(?:[-*+]|\#{1,6})(?:[ \t]+|$) | >[ \t]* | \d+[.)][ \t]+)+             # bullets, hashes, quotes, numbers
    )""",
    re.MULTILINE | re.VERBOSE,
)
INLINE_MARKUP = re.compile(r"`+|\||<br>|\\(?=[*_$#|.-])")
# Emphasis is a pair of marks around some words on one line, whose first begins a word.
BOLD = re.compile(r"(?<![A-Za-z0-9)|])(?P<opener>\*\*\*?)(?=\S)[^\n]+?(?<=[^\s(])(?P<closer>\*\*\*?)")
ITALIC = re.compile(
    r"(?<![^\s(\"“*—\u3000-\u303f\uff1a\uff08])(?P<opener>[*_])[\w\"“(\[][^\n]*?(?<=\S)(?P<closer>(?P=opener))(?!\w)"
)
LINK = re.compile(r"\[[^\]\n]*(\])(\(https?://[^)]*\))|<https?://[^>]*(>)")


def may_go_missing(source):
    places = set()
    for pattern in (LINE_MARKUP, INLINE_MARKUP):
        for found in pattern.finditer(source):
            places.update(place for place in range(*found.span()) if not source[place].isdigit())
    for pattern in (BOLD, ITALIC):
        for pair in pattern.finditer(source):
            places.update(range(*pair.span("opener")), range(*pair.span("closer")))
    for link in LINK.finditer(source):
        places.update([link.start()], *(range(*link.span(group)) for group in (1, 2, 3)))
    return places


def first_loss(source, shown):
    """Where `shown` stops being `source` less some of its markup, or None if it never does."""
    shown = re.sub(r"\s", "", shown)
    optional = may_go_missing(source)
    matched = {0}  # how much of `shown` the source so far can account for
    for place, character in enumerate(source):
        if character.isspace():
            continue
        forms = ".)" if character == ")" and place in optional else character  # "1)" is shown as "1."
        further = {length + 1 for length in matched if length < len(shown) and shown[length] in forms}
        matched = further | matched if place in optional else further
        if not matched:
            return source[max(0, place - 40) : place + 40]
    return None if len(shown) in matched else "something was added"


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("2*3*4", "234"),
        ("x**2 + y**2", "x2 + y2"),
        ("-*- coding -*-", "-- coding --"),
        ("f(_MSC_VER)\nfunc##_", "f(MSC_VER) func##"),
        ("List<int>", "List"),
        (r"\\host", r"\host"),
        ("3. a\n2. b", "3. a 4. b"),
    ],
)
def test_the_search_for_losses_finds_them(source, shown):
    assert first_loss(source, shown)


def test_real_answers_lose_no_character_that_was_not_markup(real_answers):
    losses = [first_loss(answer, Parsed(markdown(answer)).text) for answer in real_answers]
    assert len(losses) > 400
    assert [loss for loss in losses if loss] == []


def test_real_answers_keep_their_names_with_underscores(real_answers):
    for answer in real_answers:
        shown = Parsed(markdown(answer)).text
        assert re.findall(r"__\w+", shown) == re.findall(r"__\w+", re.sub(r"(?m)^_+$", "", answer))
