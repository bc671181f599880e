from hypothesis import example, given
from hypothesis import strategies as st
from pytest import approx

from arena.battles.pacing import Pacer


def written(model, now):
    delay, pace, length = model
    return min(length, max(0, int((now - delay) * pace + 1e-6)))


def play(*models):
    """Characters shown at each tenth of a second, for models given as (delay, characters a second, length)."""
    pacer, shown = Pacer(), []
    while not shown or shown[-1] < max(length for *_, length in models):
        now = (len(shown) + 1) / 10
        lengths = [written(model, now) for model in models]
        shown.append(pacer.advance(lengths, [n == model[2] for n, model in zip(lengths, models, strict=True)], now))
    return shown


def test_the_pace_does_not_show_whether_the_long_answer_is_the_fast_models():
    fast_is_long = play((0, 1000, 500), (1, 50, 200))
    slow_is_long = play((0, 1000, 200), (1, 50, 500))
    assert abs(len(fast_is_long) - len(slow_is_long)) <= 1
    assert all(abs(a - b) <= 5 for a, b in zip(fast_is_long, slow_is_long, strict=False))


model = st.tuples(st.floats(0, 5), st.integers(20, 2000), st.integers(1, 1500))


@given(model, model)
@example((0, 20, 40), (0, 2000, 1500))  # at the slow model's pace, the long answer would take over a minute
def test_text_only_grows_is_never_ahead_of_a_model_and_is_never_held_for_long(a, b):
    shown = play(a, b)
    assert shown == sorted(shown)
    for tenths, characters in enumerate(shown, 1):
        still_writing = [written(one, tenths / 10) for one in (a, b) if written(one, tenths / 10) < one[2]]
        assert all(characters <= so_far for so_far in still_writing)
    all_written = max(delay + length / pace for delay, pace, length in (a, b))
    assert len(shown) / 10 <= all_written + 10.3  # the docs promise ten seconds


def test_a_long_answer_that_is_all_there_is_spread_evenly_over_the_ten_seconds():
    shown = play((0, 20, 40), (0, 2000, 1040))
    assert shown[19] == 40 and shown[69] == approx(540, abs=10) and len(shown) == approx(120, abs=1)
