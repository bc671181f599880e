from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from serving.reasoning import ThinkSplitter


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
    assert ("".join(d.text for d in deltas), "".join(d.reasoning for d in deltas)) == (text, reasoning)
