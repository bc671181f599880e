"""Runs battles: the one way from a volunteer's request to the models and the database."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from random import Random, SystemRandom

from arena import consent
from arena.battle import Battle, State, Turn, Verdict, check_follow_up, check_ready, checked_prompt
from arena.config import Limits
from arena.errors import RefusedError
from arena.exclusions import exclusion
from arena.live import FRAME_SECONDS, LiveTurn
from arena.matchmaking import draw_uniform
from arena.roster import Entrant
from arena.store import ConflictError, Store, StoreError
from serving.pool import Pool

ABANDON_AFTER = timedelta(days=1)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Playing:
    turn: LiveTurn
    task: asyncio.Task[None]


class Referee:
    """Every method takes the voter from the signed cookie, and trusts nothing else that it is given."""

    def __init__(
        self,
        store: Store,
        pool: Pool,
        entrants: Sequence[Entrant],
        limits: Limits,
        random: Random | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self._store = store
        self._pool = pool
        self._entrants = {entrant.name: entrant for entrant in entrants}
        self._limits = limits
        self._random = random or SystemRandom()
        self._clock = clock
        self._playing: dict[str, _Playing] = {}  # by voter
        self._starting: set[str] = set()

    async def has_consented(self, voter: str) -> bool:
        return await asyncio.to_thread(self._store.has_consented, voter, consent.VERSION)

    async def consent(self, voter: str) -> None:
        await asyncio.to_thread(self._store.add_consent, voter, consent.VERSION, consent.NOTICE, self._clock())

    async def ask(self, voter: str, ticket: str, prompt: object) -> None:
        """Starts a turn: a follow-up if the page holds a ticket, else the first of a new battle."""
        text = checked_prompt(prompt, self._limits)
        if voter in self._playing or voter in self._starting:
            raise RefusedError("Wait until both answers are complete.")
        self._starting.add(voter)
        try:
            if not await self.has_consented(voter):
                raise RefusedError("Please read and accept the notice first.")
            battle = await (self._follow_up(voter, ticket, text) if ticket else self._open(voter, text))
            turn = LiveTurn(battle, self._pool)
            self._playing[voter] = _Playing(turn, asyncio.create_task(self._play(voter, turn)))
        finally:
            self._starting.discard(voter)

    async def watch(self, voter: str) -> AsyncIterator[Battle | None]:
        """The voter's battle: frame by frame while it is being answered, and last of all as stored."""
        while playing := self._playing.get(voter):
            yield playing.turn.frame()
            await asyncio.wait([playing.task], timeout=FRAME_SECONDS)
        battle = await asyncio.to_thread(self._store.current_battle, voter)
        if battle and battle.state is State.ANSWERING and voter not in self._playing and voter not in self._starting:
            # The process that was playing it has died.
            await asyncio.to_thread(self._store.abandon_turn, battle, self._clock())
            battle = await asyncio.to_thread(self._store.current_battle, voter)
        yield battle

    async def stop(self, voter: str) -> None:
        await self._end_turn(voter, State.STOPPED)

    async def vote(self, voter: str, ticket: str, verdict: Verdict) -> None:
        """Returns once the vote is on disk. Voting again changes nothing."""
        battle = await self._own_battle(voter, ticket)
        if battle.state is State.VOTED:
            return
        check_ready(battle, ticket)
        now = self._clock()
        seconds = battle.turns[-1].seconds_on_show(now)
        try:
            await asyncio.to_thread(self._store.add_vote, battle, verdict, exclusion(battle, verdict), seconds, now)
        except ConflictError:
            if (await self._own_battle(voter, ticket)).state is not State.VOTED:
                raise

    async def leave(self, voter: str) -> None:
        """Clears the voter's page for a new battle. One that is still open is abandoned."""
        await self._end_turn(voter, State.ABANDONED)
        await asyncio.to_thread(self._store.leave_battle, voter, self._clock())

    async def abandon_idle(self) -> None:
        now = self._clock()
        await asyncio.to_thread(self._store.abandon_idle, now - ABANDON_AFTER, now)

    async def close(self) -> None:
        """Ends the turns in progress, and stores what they had."""
        await asyncio.gather(*(self._end_turn(voter, State.ABANDONED) for voter in list(self._playing)))

    async def _open(self, voter: str, prompt: str) -> Battle:
        eligible = await self._eligible()
        if len(eligible) < 2:
            raise RefusedError("Too few models are available just now. Please try again in a little while.")
        draw = draw_uniform(eligible, self._random)
        a, b = (self._entrants[name] for name in draw.models)
        battle = Battle(secrets.token_hex(16), voter, (a, b), State.ANSWERING, (Turn(prompt),))
        await asyncio.to_thread(self._store.add_battle, battle, draw, consent.VERSION, self._clock())
        return battle

    async def _follow_up(self, voter: str, ticket: str, prompt: str) -> Battle:
        battle = await self._own_battle(voter, ticket)
        check_follow_up(battle, ticket, self._limits)
        eligible = await self._eligible()
        if any(own.name not in eligible or self._entrants[own.name] != own for own in battle.entrants):
            raise RefusedError("The line-up has changed, so this battle cannot go on. You can still vote on it.")
        battle = replace(battle, state=State.ANSWERING, turns=(*battle.turns, Turn(prompt)))
        await asyncio.to_thread(self._store.add_turn, battle, self._clock())
        return battle

    async def _eligible(self) -> set[str]:
        """Asked afresh each time, since `arena models retire` runs in another process."""
        return self._entrants.keys() & await asyncio.to_thread(self._store.ledger.active)

    async def _own_battle(self, voter: str, ticket: str) -> Battle:
        battle = await asyncio.to_thread(self._store.battle, voter, ticket.partition(":")[0])
        if battle is None:
            raise RefusedError("There is no open battle here. Send a prompt to start one.")
        return battle

    async def _play(self, voter: str, turn: LiveTurn) -> None:
        try:
            battle = await turn.play()
            await asyncio.to_thread(self._store.finish_turn, battle, self._clock())
        except StoreError as error:
            _log.error("A turn was not saved: %s", error)
        finally:
            del self._playing[voter]

    async def _end_turn(self, voter: str, state: State) -> None:
        if playing := self._playing.get(voter):
            playing.turn.end(state)
            await asyncio.wait([playing.task])
