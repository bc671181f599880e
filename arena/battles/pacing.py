"""Shows both answers at one pace, so that a model's speed does not give it away."""

from collections.abc import Sequence

LONGEST_HOLD_SECONDS = 10
_SHORTEST_MEASURE_SECONDS = 0.5
_USUAL_PACE = 300  # characters a second, when the shorter answer was too short to set one


class Pacer:
    """Says how many characters of each answer may be shown: always the same number.

    That is as many as the slower model has written. When the shorter answer ends, the longer one carries on at the
    same pace, because a sudden rush would mark it as the faster model's. It is hurried only if the voter would
    otherwise wait more than `LONGEST_HOLD_SECONDS` for text that is all there.
    """

    def __init__(self) -> None:
        self._shown = 0.0
        self._last_time = 0.0
        self._first_text: tuple[float, float] | None = None  # when, and how much
        self._tail_pace: float | None = None  # characters a second, once the shorter answer has all been shown
        self._hurried = False

    def advance(self, lengths: Sequence[int], finished: Sequence[bool], now: float) -> int:
        """How many characters may be shown, given how many each model has written and whether it has finished."""
        elapsed = now - self._last_time
        self._last_time = now
        if self._tail_pace is None:
            if all(finished) and self._first_text is None:  # nothing was seen to arrive, so there is no pace to hide
                return max(lengths)
            self._follow_the_slower(lengths, finished, now)
        else:
            unfinished = [length for length, done in zip(lengths, finished, strict=True) if not done]
            written = min(unfinished, default=max(lengths))
            self._shown = min(written, self._shown + self._tail_pace * elapsed)
        if self._tail_pace is not None and all(finished) and not self._hurried:
            self._hurried = True
            self._tail_pace = max(self._tail_pace, (max(lengths) - self._shown) / LONGEST_HOLD_SECONDS)
        return int(self._shown)

    def _follow_the_slower(self, lengths: Sequence[int], finished: Sequence[bool], now: float) -> None:
        self._shown = min(lengths)
        if self._shown and self._first_text is None:
            self._first_text = (now, self._shown)
        shorter_has_ended = any(done and length == self._shown for length, done in zip(lengths, finished, strict=True))
        if shorter_has_ended:
            self._tail_pace = self._pace_so_far(now)

    def _pace_so_far(self, now: float) -> float:
        since, start = self._first_text or (now, 0)
        if now - since < _SHORTEST_MEASURE_SECONDS or self._shown <= start:  # text can be taken back as reasoning
            return _USUAL_PACE
        return (self._shown - start) / (now - since)
