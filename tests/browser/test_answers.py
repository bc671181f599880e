"""How answers really show."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.scripted import Script

CASES = Path(__file__).parents[1] / "arena" / "answers"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True}
LONG = "Here are some more words to read.\n\n" * 40

# The words in an element that are drawn on more than one line.
BROKEN_WORDS = """(root) => {
  const broken = [];
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/\\S+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""
# An element's characters, in the order in which they are drawn from left to right.
LEFT_TO_RIGHT = """(root) => {
  const drawn = [];
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    [...texts.currentNode.data].forEach((character, place) => {
      const range = new Range();
      range.setStart(texts.currentNode, place);
      range.setEnd(texts.currentNode, place + 1);
      drawn.push([range.getBoundingClientRect().left, character]);
    });
  }
  return drawn.sort((a, b) => a[0] - b[0]).map(([, character]) => character).join("").replace(/\\s|\\u200b/g, "");
}"""
SCROLLS = "(box) => { box.scrollLeft = 50; return box.scrollLeft > 0; }"


def case(name):
    return (CASES / f"{name}.md").read_text(encoding="utf-8")


@pytest.fixture
def showing(arena, script, visit):
    """Has both models write a text, a little at a time, and gives A's answer."""

    def show(text, **options):
        script(Script(text, pause=0.005), Script(text, pause=0.005))
        ann = visit(arena.url, **(options or DESKTOP)).agree()
        ann.send("Show me")
        expect(ann.page.locator(".announcer")).to_have_text("Both answers are complete.")
        return ann["answer-a"].locator(".answer")

    return show


def test_formulas_are_typeset_and_a_broken_one_is_its_source(showing):
    answer = showing(f"{case('maths')}\n{case('chinese-and-japanese')}\n$x = 50% + y$")
    expect(answer.locator(".katex")).to_have_count(6 + 2 + 1)
    expect(answer).to_contain_text("it costs $5 or $10.")
    expect(answer.locator(".maths:not(:has(.katex))")).to_have_text([r"$\frac{1}{$"])
    assert answer.locator(".katex-html").last.evaluate(LEFT_TO_RIGHT) == "x=50%+y"


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_what_is_wide_scrolls_and_no_word_breaks(showing, screen):
    formula = "$$" + " + ".join(f"x_{{{n}}}" for n in range(40)) + "$$"
    answer = showing(f"{case('table')}\n{formula}\n\n```\n{'wide ' * 60}\n```", **screen)
    expect(answer.locator(".katex")).to_have_count(1)
    assert answer.locator("table").evaluate(BROKEN_WORDS) == []
    assert "packages\nEasy" in answer.locator("td").nth(3).inner_text()
    assert answer.locator(".table").evaluate(SCROLLS) is (screen is PHONE)
    assert answer.locator(".maths").evaluate(SCROLLS) and answer.locator("pre").evaluate(SCROLLS)
    assert answer.page.evaluate("document.documentElement.scrollWidth") <= screen["viewport"]["width"]


def test_arabic_runs_right_to_left_and_all_else_left_to_right(showing):
    answer = showing(f"{case('arabic')}\nثم 7 - 4 = 3 كذلك")
    assert answer.locator(".katex-html").evaluate(LEFT_TO_RIGHT) == "5−3=2"
    assert "7-4=3" in answer.locator("p").last.evaluate(LEFT_TO_RIGHT)
    directions = answer.locator("p, pre").evaluate_all("(all) => all.map((one) => getComputedStyle(one).direction)")
    assert directions == ["rtl", "ltr", "rtl", "ltr", "rtl"]


def test_code_has_its_language_and_colours_and_is_copied_as_written(showing):
    code = "if a < b:\n\tprint('x\u00a0y')"
    answer = showing(f"```python\n{code}\n```", permissions=["clipboard-read", "clipboard-write"])
    expect(answer.locator(".language")).to_have_text("python")
    expect(answer.locator(".token.keyword").first).to_have_text("if")
    answer.get_by_role("button", name="Copy").click()
    expect(answer.get_by_role("button")).to_have_text("Copied")
    assert answer.page.evaluate("navigator.clipboard.readText()") == code


def test_a_screen_reader_gets_the_text(showing):
    page = showing("Some **bold** words.\n\n- An item").page
    heard = page.get_by_role("region", name="Model A").aria_snapshot()
    assert "strong: bold" in heard and "listitem" in heard and not re.search("[<>]", heard)


def test_real_answers_look_the_same_streamed_as_after_a_reload(arena, script, visit, real_answers):
    def shown():
        ann.page.wait_for_function("() => !document.querySelector('.maths[data-tex*=frac]:not(:has(.katex))')")
        return ann["answers"].locator(".answer").all_inner_texts()

    marks = ("|--", "\\frac", "```python", "\n   - ", "\n10. ", "\ndef ")
    chosen = [min((answer for answer in real_answers if mark in answer), key=len) for mark in marks]
    ann = visit(arena.url).agree()
    for first, second in zip(chosen[::2], chosen[1::2], strict=True):
        script(*(Script(answer, pause=2 / len(answer.split())) for answer in (first, second)))
        ann.ask(f"After {len(first)}")
    streamed = shown()
    ann.page.reload()
    expect(ann["vote-a"]).to_be_enabled()
    assert shown() == streamed


def test_turns_are_level_and_a_new_one_comes_into_view(arena, script, visit):
    script(Script(LONG), Script("Short."))
    ann = visit(arena.url, **DESKTOP).agree()
    for prompt in ("First", "Second", "Third"):
        ann.ask(prompt)
        a, b = (ann[f"answer-{side}"].get_by_text(prompt) for side in "ab")
        expect(a).to_be_in_viewport(ratio=1)
        assert a.bounding_box()["y"] == b.bounding_box()["y"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone_shows_each_answer_at_full_width_and_both_before_a_vote(arena, script, visit, scheme):
    script(Script(LONG), Script("Short."))
    ann = visit(arena.url, color_scheme=scheme, **PHONE).agree()
    for prompt in ("First", "Second"):
        ann.send(prompt)
        expect(ann["unread"]).to_contain_text("read answer")
        expect(ann["vote-a"]).to_be_disabled()
        ann.page.locator("#sides .unread").tap()
        expect(ann["vote-a"]).to_be_enabled()
    for side in "ab":
        ann[f"show-{side}"].tap()
        expect(ann[f"answer-{side}"].get_by_text("Second")).to_be_in_viewport(ratio=1)
        assert ann[f"answer-{side}"].locator(".answer").last.bounding_box()["width"] > 340
    for name in ("vote-a", "vote-b", "vote-tie", "vote-both-bad", "send"):
        expect(ann[name]).to_be_in_viewport(ratio=1)
        assert ann[name].bounding_box()["height"] >= 44
    ann["vote-a"].tap()
    expect(ann["answer-b"]).to_contain_text("-8b")  # or the board could miss the vote
    ann.open_tab("Leaderboard")
    ann["leaderboard"].locator("tbody").first.wait_for(timeout=90_000)
    expect(ann["leaderboard"].locator("tbody td.votes").first).to_be_in_viewport(ratio=0.99)
    assert ann.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_either_side_can_come_first_on_a_phone_and_a_swipe_shows_the_other(arena, script, visit):
    ann = visit(arena.url, **PHONE).agree()
    touch = ann.page.context.new_cdp_session(ann.page)
    came_first = set()
    for _ in range(18):  # which all have the same side first once in 130,000 runs
        ann.send("Hello")
        expect(ann["unread"]).to_contain_text("read answer")
        first = ann.page.locator("#sides [aria-selected=true]").inner_text()
        came_first.add(first)
        path = range(340, 20, -40) if first == "Model A" else range(40, 360, 40)
        for step, x in enumerate(path):
            kind = "touchMove" if step else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": 400}]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(ann["vote-a"]).to_be_enabled()
        if len(came_first) == 2:
            break
        ann["new-battle"].click()
        expect(ann["examples"]).to_be_visible()
    assert came_first == {"Model A", "Model B"}
