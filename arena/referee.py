"""Runs battles: the one way from a volunteer's request to the models and the database."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from arena import consent, live
from arena.admission import Admission
from arena.battle import Battle, State, Turn, Verdict, check_follow_up, check_ready, checked_prompt
from arena.config import Limits
from arena.errors import RefusedError
from arena.exclusions import exclusion
from arena.live import LiveTurn
from arena.matchmaker import Matchmaker
from arena.metrics import Metrics
from arena.store import ConflictError, Store, StoreError, Writer
from serving.toolkit import Pool

ABANDON_AFTER = timedelta(days=1)
_SAVE_SECONDS = 120  # that whole answers wait for a database which is locked or full

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Playing:
    turn: LiveTurn
    task: asyncio.Task[None]


class Referee:
    """Every method takes the voter from the signed cookie, and trusts nothing else that it is given.

    Writes wait for the disk, so they go to a thread. Reads by key never wait in WAL mode, and cost less than the trip.
    """

    def __init__(
        self,
        store: Store,
        pool: Pool,
        matchmaker: Matchmaker,
        admission: Admission,
        limits: Limits,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self._store = store
        self._writer = Writer()
        self._pool = pool
        self._matchmaker = matchmaker
        self._admission = admission
        self._limits = limits
        self._clock = clock
        self._playing: dict[str, _Playing] = {}  # by voter
        self._starting: set[str] = set()
        self._closing = False
        self.metrics = Metrics()
        self.metrics.live.set_function(lambda: len(self._playing))
        self.metrics.healthy.set_function(lambda: len(pool.healthy()))

    def health(self) -> str:
        """Either "ok", or in a word why no battle could start."""
        try:
            models = self._matchmaker.active() & self._pool.healthy()
        except StoreError:
            return "database"
        if self._writer.failing:
            return "database"
        return "closing" if self._closing else "ok" if len(models) >= 2 else "models"

    def has_consented(self, voter: str) -> bool:
        return self._store.has_consented(voter, consent.VERSION)

    async def consent(self, voter: str, address: str = "") -> None:
        self._admission.count(address=address)
        await self._writer.run(self._store.add_consent, voter, consent.VERSION, consent.NOTICE, self._clock())

    async def ask(self, voter: str, ticket: str, prompt: object, address: str = "") -> None:
        """Starts a turn: a follow-up if the page holds an open battle's ticket, else the first of a new battle."""
        text = checked_prompt(prompt, self._limits)
        if voter in self._playing or voter in self._starting:
            raise RefusedError("Wait until both answers are complete.")
        if self._closing or len(self._playing) + len(self._starting) >= self._limits.battles:
            raise RefusedError("The arena is busy just now. Your prompt is still here: please try again in a moment.")
        self._admission.count(voter=voter, address=address)
        self._starting.add(voter)
        try:
            if not self.has_consented(voter):
                raise RefusedError("Please read and accept the notice first.")
            await self._admission.moderate(text)
            battle = await (self._follow_up(voter, ticket, text) if ":" in ticket else self._open(voter, text))
            turn = LiveTurn(battle, self._pool, lambda: live.frame_seconds(len(self._playing)))
            self._playing[voter] = _Playing(turn, asyncio.create_task(self._play(voter, turn)))
        finally:
            self._starting.discard(voter)

    async def watch(self, voter: str) -> AsyncIterator[Battle | None]:
        """The voter's battle: frame by frame while it is being answered, and last of all as stored."""
        while playing := self._playing.get(voter):
            yield playing.turn.frame()
            await asyncio.wait([playing.task, playing.turn.tick], return_when=asyncio.FIRST_COMPLETED)
        battle = self._store.current_battle(voter)
        if battle and battle.state is State.ANSWERING and voter not in self._playing and voter not in self._starting:
            # The process that was playing it has died.
            with suppress(StoreError):
                await self._writer.run(self._store.abandon_turn, battle, self._clock())
            battle = self._store.current_battle(voter)
            if battle and battle.state is State.ANSWERING:
                battle = replace(battle, state=State.ABANDONED)
        yield battle

    async def stop(self, voter: str) -> None:
        await self._end_turn(voter, State.STOPPED)

    async def vote(self, voter: str, ticket: str, verdict: Verdict) -> None:
        """Returns once the vote is on disk. Voting again changes nothing."""
        battle = self._own_battle(voter, ticket)
        if battle.state is State.VOTED:
            return
        check_ready(battle, ticket)
        now = self._clock()
        seconds = battle.turns[-1].seconds_on_show(now)
        excluded = exclusion(battle, verdict, seconds, self._store.votes_on_prompt(battle), self._limits)
        try:
            await self._writer.run(self._store.add_vote, battle, verdict, excluded, seconds, now)
            self.metrics.votes.inc()
            _log.info("Battle %s was voted on%s.", battle.id, f", excluded as {excluded}" if excluded else "")
        except ConflictError:
            if (self._own_battle(voter, ticket)).state is not State.VOTED:
                raise

    async def report(self, voter: str, ticket: str) -> None:
        if not await self._writer.run(self._store.moderation.report, voter, ticket.partition(":")[0], self._clock()):
            raise RefusedError("There is no battle here to report.")

    async def leave(self, voter: str) -> None:
        """Clears the voter's page for a new battle. One that is still open is abandoned."""
        await self._end_turn(voter, State.ABANDONED)
        await self._writer.run(self._store.leave_battle, voter, self._clock())

    async def erase(self, voter: str) -> int:
        await self._end_turn(voter, State.ABANDONED)
        if erased := await self._writer.run(self._store.erase, voter, self._clock()):
            await self._writer.run(self._store.scrub)
        return erased

    async def abandon_idle(self) -> None:
        now = self._clock()
        await self._writer.run(self._store.abandon_idle, now - ABANDON_AFTER, now)

    async def close(self, patience: float = 0) -> None:
        """Takes no more prompts, lets the turns in progress finish for a while, and stores the rest as they are."""
        self._closing = True
        if self._playing:
            await asyncio.wait([playing.task for playing in self._playing.values()], timeout=patience)
        await asyncio.gather(*(self._end_turn(voter, State.ABANDONED) for voter in list(self._playing)))

    async def _open(self, voter: str, prompt: str) -> Battle:
        draw = await self._matchmaker.draw()
        a, b = (self._matchmaker.entrants[name] for name in draw.models)
        battle = Battle(secrets.token_hex(16), voter, (a, b), State.ANSWERING, (Turn(prompt),))
        await self._writer.run(self._store.add_battle, battle, draw, consent.VERSION, self._clock())
        return battle

    async def _follow_up(self, voter: str, ticket: str, prompt: str) -> Battle:
        battle = self._own_battle(voter, ticket)
        check_follow_up(battle, ticket, self._limits)
        eligible = self._matchmaker.active()
        if any(own.name not in eligible or self._matchmaker.entrants[own.name] != own for own in battle.entrants):
            raise RefusedError("The line-up has changed, so this battle cannot go on. You can still vote on it.")
        if not {own.name for own in battle.entrants} <= self._pool.healthy():
            raise RefusedError("This battle cannot go on just now. You can try again in a moment, or vote on it.")
        battle = replace(battle, state=State.ANSWERING, turns=(*battle.turns, Turn(prompt)))
        await self._writer.run(self._store.add_turn, battle, self._clock())
        return battle

    def _own_battle(self, voter: str, ticket: str) -> Battle:
        battle = self._store.battle(voter, ticket.partition(":")[0])
        if battle is None:
            raise RefusedError("There is no open battle here. Send a prompt to start one.")
        return battle

    async def _play(self, voter: str, turn: LiveTurn) -> None:
        try:
            battle = await turn.play()
            await self._save(turn, battle)
            self.metrics.count_turn(battle)
            _log.info("Battle %s, turn %d: %s.", battle.id, len(battle.turns), battle.state)
        except StoreError as error:
            self.metrics.store_errors.inc()
            _log.error("A turn was not saved: %s", error)
        finally:
            del self._playing[voter]

    async def _save(self, turn: LiveTurn, battle: Battle) -> None:
        deadline = time.monotonic() + _SAVE_SECONDS
        while True:
            try:
                return await self._writer.run(self._store.finish_turn, battle, self._clock())
            except StoreError as error:
                wanted = battle.state is State.READY and not turn.ending
                if isinstance(error, ConflictError) or not wanted or time.monotonic() > deadline:
                    raise
            turn.show()
            await asyncio.sleep(1)

    async def _end_turn(self, voter: str, state: State) -> None:
        if playing := self._playing.get(voter):
            playing.turn.end(state)
            await asyncio.wait([playing.task])
