from hypothesis import given
from hypothesis import strategies as st

from arena.battles.pacing import LONGEST_HOLD_SECONDS, Pacer


def play(*models):
    """Characters shown at each tenth of a second, for models given as (delay, characters a second, length)."""
    pacer, shown = Pacer(), []
    while not shown or shown[-1] < max(length for *_, length in models):
        now = (len(shown) + 1) / 10
        lengths = [min(length, max(0, int((now - delay) * pace + 1e-6))) for delay, pace, length in models]
        shown.append(pacer.advance(lengths, [n == model[2] for n, model in zip(lengths, models, strict=True)], now))
    return shown


def test_the_pace_does_not_show_whether_the_long_answer_is_the_fast_models():
    fast_is_long = play((0, 1000, 500), (1, 50, 200))
    slow_is_long = play((0, 1000, 200), (1, 50, 500))
    assert abs(len(fast_is_long) - len(slow_is_long)) <= 1
    assert all(abs(a - b) <= 5 for a, b in zip(fast_is_long, slow_is_long, strict=False))


model = st.tuples(st.floats(0, 5), st.integers(20, 2000), st.integers(1, 1500))


@given(model, model)
def test_text_only_grows_and_is_never_held_for_long(a, b):
    shown = play(a, b)
    assert shown == sorted(shown)
    assert not any(shown[: int(10 * max(a[0], b[0]))])
    assert len(shown) / 10 <= max(delay + length / pace for delay, pace, length in (a, b)) + LONGEST_HOLD_SECONDS + 0.3
