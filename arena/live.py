"""Plays one turn: streams both answers and paces what may be shown of them."""

import asyncio
import json
import logging
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace

from arena.battle import Answer, Battle, State, Turn, storable
from arena.pacing import Pacer
from serving.toolkit import Delta, ModelError, Pool, Reply, explain

FRAME_SECONDS = 0.1  # an update for every token costs six times the CPU
_HEARTBEAT_SECONDS = 1  # Gradio notices a closed tab only when it is given a frame
UNWATCHED_SECONDS = 8.0  # long enough for a refresh

_log = logging.getLogger(__name__)


class _Stream:
    """One side's answer, as it arrives."""

    def __init__(self) -> None:
        self.reply = Reply()
        self.outcome = Answer()

    async def read(self, pool: Pool, battle: Battle, side: int, interval: Callable[[], float]) -> None:
        entrant = battle.entrants[side]
        start = time.monotonic()
        try:
            async with aclosing(pool.stream(entrant.name, battle.messages(side), entrant.sampling)) as events:
                async for event in events:
                    self.reply.add(event)
                    if isinstance(event, Delta):
                        if self.outcome.first_token_seconds is None:
                            self.outcome = replace(self.outcome, first_token_seconds=time.monotonic() - start)
                        if not event.last:
                            await asyncio.sleep(interval() / 2)  # tokens are cheaper to read in batches
                    else:
                        self.outcome = replace(
                            self.outcome,
                            finish_reason=event.reason,
                            prompt_tokens=event.prompt_tokens,
                            completion_tokens=event.completion_tokens,
                            sent=json.dumps(event.sent, separators=(",", ":")),
                        )
        except ModelError as error:
            _log.warning("%s failed: %s", entrant.name, explain(error))
            self.outcome = replace(self.outcome, failure=error.failure, failure_detail=storable(error.detail))
        finally:
            self.outcome = replace(self.outcome, seconds=time.monotonic() - start)

    def answer(self) -> Answer:
        return replace(self.outcome, text=storable(self.reply.text), reasoning=storable(self.reply.reasoning))


def frame_seconds(live_turns: int) -> float:
    """Frames come less often in a crowd, so that more battles fit before any slows down."""
    return FRAME_SECONDS * min(max(1, live_turns / 20), 5)


class LiveTurn:
    """A turn in progress. It belongs to the server, so it outlives a refresh; pages only watch it."""

    def __init__(self, battle: Battle, pool: Pool, interval: Callable[[], float]) -> None:
        self._battle = battle
        self._pool = pool
        self._interval = interval
        self._streams = (_Stream(), _Stream())
        self._shown = 0
        self._watched = time.monotonic()
        self.ending: State | None = None
        self.tick: asyncio.Future[None] = asyncio.Future()  # done when there is a new frame

    def frame(self) -> Battle:
        """The battle as far as it may be shown. Asking for it is what keeps the turn alive."""
        self._watched = time.monotonic()
        a, b = (Answer(storable(stream.reply.text[: self._shown])) for stream in self._streams)
        return self._with(State.ANSWERING, a, b)

    def end(self, state: State) -> None:
        self.ending = state

    def show(self) -> None:
        """Tells the pages that watch to draw a frame."""
        self.tick.set_result(None)
        self.tick = asyncio.Future()

    async def play(self) -> Battle:
        """Runs the turn to its end, whatever that is, and returns the battle with all that the models sent."""
        async with asyncio.TaskGroup() as group:
            readers = [
                group.create_task(s.read(self._pool, self._battle, i, self._interval))
                for i, s in enumerate(self._streams)
            ]
            state = await self._pace(readers)
            for reader in readers:
                reader.cancel()
        return self._with(state, *(stream.answer() for stream in self._streams))

    async def _pace(self, readers: list[asyncio.Task[None]]) -> State:
        pacer = Pacer()
        while True:
            interval = self._interval() if self._shown else FRAME_SECONDS
            reading = [reader for reader in readers if not reader.done()]
            await (asyncio.wait(reading, timeout=interval) if reading else asyncio.sleep(FRAME_SECONDS))
            now = time.monotonic()
            if any(stream.outcome.failure for stream in self._streams):
                return State.FAILED
            if self.ending:
                return self.ending
            lengths = [len(stream.reply.text) for stream in self._streams]
            finished = [stream.outcome.finish_reason is not None for stream in self._streams]
            before, self._shown = self._shown, pacer.advance(lengths, finished, now)
            if all(finished) and self._shown >= max(lengths):
                return State.READY
            if not all(finished) and now - self._watched > UNWATCHED_SECONDS:
                return State.ABANDONED
            if self._shown != before or now - self._watched > _HEARTBEAT_SECONDS:
                self.show()

    def _with(self, state: State, a: Answer, b: Answer) -> Battle:
        *earlier, last = self._battle.turns
        return replace(self._battle, state=state, turns=(*earlier, Turn(last.prompt, (a, b))))
