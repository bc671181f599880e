"""Plays one turn: streams both answers and paces what may be shown of them."""

import asyncio
import json
import logging
import math
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace

from arena.battles.pacing import Pacer
from arena.records import Answer, Battle, State, storable
from serving.toolkit import Delta, ModelError, Pool, Reply, explain

FRAME_SECONDS = 0.1  # an update for every token costs several times the CPU
UNOPENED_SECONDS = 10.0  # for a page to begin watching the turn that it asked for
UNWATCHED_SECONDS = 300.0  # for it to come back, after a locked phone or a tunnel
_HEARTBEAT_SECONDS = 2  # an empty frame, by which a page tells a slow model from a lost connection
_UNCROWDED_TURNS = 10
_LONGEST_FRAME_SECONDS = 0.5
_READ_AHEAD_SECONDS = 0.04  # of a frame
_TIMER_SLACK_SECONDS = 0.003  # by which a timer may fire early, and its beat must not then come twice

_log = logging.getLogger(__name__)


def frame_seconds(live_turns: int) -> float:
    """The time between frames. They come less often in a crowd, so that more battles fit before any slows down."""
    crowding = max(1, math.ceil(live_turns / _UNCROWDED_TURNS))
    return min(FRAME_SECONDS * crowding, _LONGEST_FRAME_SECONDS)


def _seconds_to_beat(period: float, early: float = 0) -> float:
    """Until the clock next comes to a multiple of `period`. Turns that wake together cost far less than apart."""
    ahead = time.monotonic() + early + _TIMER_SLACK_SECONDS
    return period - ahead % period + _TIMER_SLACK_SECONDS


class _Stream:
    """One side's answer, as it arrives."""

    def __init__(self) -> None:
        self.reply = Reply()
        self.error: ModelError | None = None
        self.restarted = 0.0  # when the text so far turned out to be reasoning, if it did
        self._first_token_seconds: float | None = None
        self._seconds: float | None = None

    async def read(self, pool: Pool, battle: Battle, side: int, interval: Callable[[], float]) -> None:
        entrant = battle.entrants[side]
        start = time.monotonic()
        try:
            async with aclosing(pool.stream(entrant.name, battle.messages(side), entrant.sampling)) as events:
                async for event in events:
                    self.reply.add(event)
                    if not isinstance(event, Delta):
                        continue
                    if self._first_token_seconds is None:
                        self._first_token_seconds = time.monotonic() - start
                    if event.restarts:
                        self.restarted = time.monotonic()
                    if not event.last:  # tokens are cheaper to read in batches
                        await asyncio.sleep(_seconds_to_beat(interval(), early=_READ_AHEAD_SECONDS))
        except ModelError as error:
            _log.warning("%s failed: %s", entrant.name, explain(error))
            self.error = error
        finally:
            self._seconds = time.monotonic() - start

    def answer(self, shown_after_seconds: float) -> Answer:
        """All that came, whole or not."""
        answer = Answer(
            text=storable(self.reply.text),
            reasoning=storable(self.reply.reasoning),
            first_token_seconds=self._first_token_seconds,
            shown_after_seconds=shown_after_seconds,
            seconds=self._seconds,
        )
        if self.error:
            return replace(answer, failure=self.error.failure, failure_detail=storable(self.error.detail))
        finish = self.reply.finish
        if finish is None:
            return answer
        return replace(
            answer,
            finish_reason=finish.reason,
            prompt_tokens=finish.prompt_tokens,
            completion_tokens=finish.completion_tokens,
            sent=json.dumps(finish.sent, separators=(",", ":")),
        )


class LiveTurn:
    """A turn in progress. It belongs to the server, so it outlives a refresh; pages only watch it."""

    def __init__(self, battle: Battle, pool: Pool, interval: Callable[[], float]) -> None:
        """`interval` gives the seconds between frames."""
        self.battle = battle  # as it was asked
        self._pool = pool
        self._interval = interval
        self._streams = (_Stream(), _Stream())
        self._shown = 0  # characters
        self._started = self._shown_since = self._ticked = time.monotonic()
        self._wanted_until = self._started + UNOPENED_SECONDS
        self.ending: State | None = None  # set it to end the turn early
        self.tick = asyncio.Event()  # set, and replaced, when there is something new to show

    def frame(self) -> Battle:
        """The battle as far as it may be shown. Asking for it is what keeps the turn alive."""
        self._wanted_until = time.monotonic() + UNWATCHED_SECONDS
        a, b = (Answer(storable(stream.reply.text[: self._shown])) for stream in self._streams)
        return self.battle.with_answers((a, b), State.ANSWERING)

    def show(self) -> None:
        """Tells the pages that watch to draw a frame."""
        self._ticked = time.monotonic()
        self.tick.set()
        self.tick = asyncio.Event()

    async def play(self) -> Battle:
        """Runs the turn to its end, whatever that is, and returns the battle with all that the models sent."""
        async with asyncio.TaskGroup() as group:
            readers = [
                group.create_task(stream.read(self._pool, self.battle, side, self._interval))
                for side, stream in enumerate(self._streams)
            ]
            state = await self._pace(readers)
            for reader in readers:
                reader.cancel()
        readable_since = max(self._shown_since, *(stream.restarted for stream in self._streams))
        a, b = (stream.answer(readable_since - self._started) for stream in self._streams)
        return self.battle.with_answers((a, b), state)

    async def _pace(self, readers: list[asyncio.Task[None]]) -> State:
        """Shows frames until the turn has ended, and returns how it did."""
        pacer = Pacer()
        while True:
            await self._next_frame(readers)
            now = time.monotonic()
            if any(stream.error for stream in self._streams):
                return State.FAILED
            if self.ending:
                return self.ending
            lengths = [len(stream.reply.text) for stream in self._streams]
            finished = [stream.reply.finish is not None for stream in self._streams]
            before = self._shown
            self._shown = pacer.advance(lengths, finished, now)
            if before == 0:
                self._shown_since = now
            if all(finished) and self._shown >= max(lengths):
                return State.READY
            if not all(finished) and now > self._wanted_until:
                return State.ABANDONED
            if self._shown != before or now - self._ticked > _HEARTBEAT_SECONDS:
                self.show()

    async def _next_frame(self, readers: list[asyncio.Task[None]]) -> None:
        """Waits until a frame is due, or both answers have ended. Even in a crowd, the first comes quickly."""
        seconds = _seconds_to_beat(self._interval() if self._shown else FRAME_SECONDS)
        reading = [reader for reader in readers if not reader.done()]
        if reading:
            await asyncio.wait(reading, timeout=seconds)
        else:
            await asyncio.sleep(seconds)
