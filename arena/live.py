"""Plays one turn: streams both answers and paces what may be shown of them."""

import asyncio
import logging
import time
from contextlib import aclosing
from dataclasses import replace

from arena.battle import Answer, Battle, State, Turn, storable
from arena.pacing import Pacer
from serving.chat import Delta, ModelError
from serving.pool import Pool

FRAME_SECONDS = 0.1  # an update for every token costs six times the CPU
UNWATCHED_SECONDS = 8.0  # long enough for a refresh

_log = logging.getLogger(__name__)


class _Stream:
    """One side's answer, as it arrives."""

    def __init__(self) -> None:
        self.text = ""
        self._reasoning = ""
        self.outcome = Answer()

    async def read(self, pool: Pool, battle: Battle, side: int) -> None:
        entrant = battle.entrants[side]
        start = time.monotonic()
        try:
            async with aclosing(pool.stream(entrant.name, battle.messages(side), entrant.sampling)) as events:
                async for event in events:
                    if isinstance(event, Delta):
                        self.text += event.text
                        self._reasoning += event.reasoning
                        if self.outcome.first_token_seconds is None:
                            self.outcome = replace(self.outcome, first_token_seconds=time.monotonic() - start)
                    else:
                        self.outcome = replace(
                            self.outcome,
                            finish_reason=event.reason,
                            prompt_tokens=event.prompt_tokens,
                            completion_tokens=event.completion_tokens,
                        )
        except ModelError as error:
            _log.warning("%s failed: %s", entrant.name, error.failure)  # the detail can quote the prompt
            self.outcome = replace(self.outcome, failure=error.failure, failure_detail=storable(error.detail))
        finally:
            self.outcome = replace(self.outcome, seconds=time.monotonic() - start)

    def answer(self) -> Answer:
        return replace(self.outcome, text=storable(self.text), reasoning=storable(self._reasoning))


class LiveTurn:
    """A turn in progress. It belongs to the server, so it outlives a refresh; pages only watch it."""

    def __init__(self, battle: Battle, pool: Pool) -> None:
        self._battle = battle
        self._pool = pool
        self._streams = (_Stream(), _Stream())
        self._shown = 0
        self._watched = time.monotonic()
        self._ending: State | None = None

    def frame(self) -> Battle:
        """The battle as far as it may be shown. Asking for it is what keeps the turn alive."""
        self._watched = time.monotonic()
        a, b = (Answer(storable(stream.text[: self._shown])) for stream in self._streams)
        return self._with(State.ANSWERING, a, b)

    def end(self, state: State) -> None:
        self._ending = state

    async def play(self) -> Battle:
        """Runs the turn to its end, whatever that is, and returns the battle with all that the models sent."""
        async with asyncio.TaskGroup() as group:
            readers = [group.create_task(s.read(self._pool, self._battle, i)) for i, s in enumerate(self._streams)]
            state = await self._pace()
            for reader in readers:
                reader.cancel()
        return self._with(state, *(stream.answer() for stream in self._streams))

    async def _pace(self) -> State:
        pacer = Pacer()
        while True:
            await asyncio.sleep(FRAME_SECONDS)
            now = time.monotonic()
            if any(stream.outcome.failure for stream in self._streams):
                return State.FAILED
            if self._ending:
                return self._ending
            lengths = [len(stream.text) for stream in self._streams]
            finished = [stream.outcome.finish_reason is not None for stream in self._streams]
            self._shown = pacer.advance(lengths, finished, now)
            if all(finished) and self._shown >= max(lengths):
                return State.READY
            if not all(finished) and now - self._watched > UNWATCHED_SECONDS:
                return State.ABANDONED

    def _with(self, state: State, a: Answer, b: Answer) -> Battle:
        *earlier, last = self._battle.turns
        return replace(self._battle, state=state, turns=(*earlier, Turn(last.prompt, (a, b))))
