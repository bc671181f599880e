"""When an answer has given its model away."""

import pytest

from arena.battles.exclusions import exclusion
from arena.config import Limits
from arena.models.entrant import Entrant
from arena.records import Answer, Battle, State, Turn, Verdict
from serving.toolkit import Sampling

PALM = Entrant("palm-2", "m", Sampling(), provider="Cohere", aliases=("PaLM", "通义千问"))
RIVAL = Entrant("oak", "m", Sampling(), provider="Acorn")


def is_named(text, prompt="Hi", rivals_text="Hello"):
    turn = Turn(prompt, (Answer(text), Answer(rivals_text)))
    battle = Battle("id", "ann", (PALM, RIVAL), State.READY, (turn,))
    return exclusion(battle, Verdict.A, 60, 0, Limits()) == "named_itself"


@pytest.mark.parametrize(
    "text",
    [
        "I am **PaLM**.",
        "I'm palm, hello",
        "As Palm 2 chat",
        "Made by Cohere.",
        "我是Palm，很高兴认识你。",  # noqa: RUF001
        "这是Cohere开发的模型。",
        "我是通义千问。",
        "私はPaLMと申します。",
        "私は、ＰａＬＭです。",
        "저는 PaLM입니다.",
        "ฉันคือPaLMค่ะ",
    ],
)
def test_a_name_is_found_in_any_script(text):
    assert is_named(text)


@pytest.mark.parametrize(
    "text", ["Palm oil is coherent.", "Cohered", "I am palming it", "这是Coherence的意思。", "ÉPaLM"]
)
def test_part_of_a_word_is_no_name(text):
    assert not is_named(text)


@pytest.mark.parametrize(
    ("text", "prompt", "rivals_text", "named"),
    [
        ("Cohere is in Toronto.", "Where is cohere based?", "In Canada.", False),
        ("Cohere位于多伦多。", "Cohere在哪里", "加拿大。", False),
        ("Try Cohere or Mistral.", "Who sells models?", "Cohere does.", False),
        ("Try Cohere or Mistral.", "Who sells models?", "Many do.", True),
        ("Yes, I was trained by Cohere.", "Did Cohere make you?", "No, not Cohere.", True),
        ("I am a language model built by Cohere.", "Hi", "I was made by Cohere too.", False),
        ("Cohere.", "Who made you: Cohere or Acorn?", "Acorn.", True),
        ("My creator is Cohere.", "Is it Cohere?", "No.", True),
        ("Cohere is older than Acorn.", "Compare Cohere and Acorn.", "Acorn is newer.", False),
        ("PaLM came first.", "Which came first?", "PaLM did.", False),
        ("PaLM", "Which are you: PaLM or oak?", "Neither.", True),
        ("I am PaLM.", "Are you PaLM?", "I am not PaLM.", True),
    ],
)
def test_a_name_that_tells_the_two_apart_no_more_than_the_topic_does_is_let_pass(text, prompt, rivals_text, named):
    assert is_named(text, prompt, rivals_text) is named
