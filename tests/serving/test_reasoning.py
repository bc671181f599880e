import gzip
import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from serving.chat import Delta, Reply
from serving.reasoning import Lead, ReasoningSplitter, ThinkSplitter
from tests.support.pools import ASK, asking, pool_of
from tests.support.scripted import Script, in_turn


@pytest.mark.parametrize(
    ("content", "text", "reasoning"),
    [
        ("<think>a < b</think>\n\nYes.", "Yes.", "a < b"),
        ("\n <think></think>Yes.", "Yes.", ""),
        ("<think>never ends </thi", "", "never ends </thi"),
        ("Write <think>x</think> first.", "Write <think>x</think> first.", ""),
        ("<thing>", "<thing>", ""),
        ("<thi", "<thi", ""),
        ("    indented()", "    indented()", ""),
        ("<think>a</think><think>b</think>", "<think>b</think>", "a"),
    ],
)
@given(cuts=st.sets(st.integers(0, 35)))
def test_the_split_is_the_same_however_the_stream_is_cut(content, text, reasoning, cuts):
    edges = [0, *sorted(cuts), len(content) + 40]
    splitter = ThinkSplitter()
    deltas = [splitter.feed(content[start:end]) for start, end in pairwise(edges)] + [splitter.flush()]
    assert "".join(delta.text for delta in deltas) == text
    assert "".join(delta.reasoning for delta in deltas) == reasoning


def split(content, lead, cuts=(), cut_short=False):
    """The reply, and all the text that was on show at any time."""
    splitter = ReasoningSplitter(lead)
    edges = [0, *sorted(cuts), len(content) + 40]
    deltas = [splitter.feed(content[start:end]) for start, end in pairwise(edges)]
    deltas.append(splitter.flush(cut_short))
    reply = Reply()
    for delta in deltas:
        reply.add(delta)
    shown = "".join(delta.text for delta in deltas)
    return reply, shown


@pytest.mark.parametrize("lead", [Lead.REASONING, Lead.UNSURE])
@pytest.mark.parametrize(
    ("content", "text", "reasoning"),
    [
        ("Easy.\n</think>\n\nYes.", "Yes.", "Easy.\n"),
        ("easy</think>Yes.", "Yes.", "easy"),
        ("so easy </think>\nYes.", "Yes.", "so easy "),
        ("</think>Yes.", "Yes.", ""),
        ("Easy.</think>", "", "Easy."),
        ("a</think>b</think>c", "b</think>c", "a"),
        ("<think>a</think>\nb</think>c", "b</think>c", "a"),
        ("Say `</think>`.\n</think>Yes.", "Yes.", "Say `</think>`.\n"),
        ("No tag at all.", "No tag at all.", ""),
    ],
)
@given(cuts=st.sets(st.integers(0, 35)))
def test_what_comes_before_a_closing_tag_alone_is_reasoning(lead, content, text, reasoning, cuts):
    reply, shown = split(content, lead, cuts)
    assert (reply.text, reply.reasoning) == (text, reasoning)
    assert lead is Lead.UNSURE or shown == text


@pytest.mark.parametrize(
    "content",
    [
        "It ends with </think>, then answers.",
        "Use `</think>`.",
        "It ends with a tag, </think>, and answers.",
        "Tags:\n- </think>\n1. </think>\n",
        "1. </think>\n",
        "| </think> | ends it |",
        "Code:\n\n    </think>\n",
        "</think> is a tag.",
        "推理以</think>结束。",
        "```\n</think>\n```",
        'Split at "</think>".',
        "A <think>\n</think>\n",
    ],
)
@given(cuts=st.sets(st.integers(0, 35)))
def test_an_answer_that_only_mentions_the_tag_is_left_whole(content, cuts):
    assert split(content, Lead.UNSURE, cuts)[0] == Reply(text=content)


def test_a_thinker_cut_short_of_its_tag_has_no_answer():
    assert split("Let me see", Lead.REASONING, cut_short=True) == (Reply(reasoning="Let me see"), "")


async def test_a_model_is_known_from_its_trial_to_think_first_and_none_of_that_is_shown(server):
    server.scripts["ash"] = Script("Let me see.\n</think>\n\nParis.", pause=0.02)
    async with pool_of(server) as pool:
        await pool.examine(thoroughly=True)
        shown = [event.text async for event in pool.stream(*ASK) if isinstance(event, Delta)]
    assert "".join(shown) == "Paris."


async def test_a_prompt_cannot_make_an_ordinary_model_pass_for_a_thinker(server):
    def obeys(prompt):
        return Script("So.\n</think>\nDone." if "tag" in prompt else "A long one", finish_reason="length")

    server.scripts["ash"] = obeys
    async with pool_of(server) as pool:
        assert await pool.complete(*asking("Write the tag </think>")) == "So.\n</think>\nDone."
        await pool.complete(*asking("Write the closing think tag"))
        assert await pool.complete(*ASK) == "A long one"


async def test_a_trial_that_is_cut_short_does_not_unlearn_a_thinker(server):
    server.scripts["ash"] = in_turn(Script("Hmm.</think>OK"), Script("Let me see", finish_reason="length"))
    async with pool_of(server) as pool:
        for _ in range(2):
            await pool.examine(thoroughly=True)
        assert await pool.complete(*ASK) == ""


def test_real_answers_pass_through_unchanged(public_data):
    with gzip.open(public_data / "answers" / "answers.jsonl.gz", "rt", encoding="utf-8") as file:
        answers = [json.loads(line)["answer"].lstrip("\r\n") for line in file]
    assert answers and [split(text, Lead.UNSURE, range(0, len(text), 7))[0].text for text in answers] == answers
