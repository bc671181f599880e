"""Runs battles by their rules: the one way from a volunteer's prompt or verdict to the models and the database."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from arena.battles.admission import Admission
from arena.battles.allowance import Allowance
from arena.battles.consent import Notice
from arena.battles.exclusions import exclusion
from arena.battles.metrics import Metrics
from arena.battles.rules import check_follow_up, check_ready, check_same_vote, checked_prompt, checked_vote_reason
from arena.battles.turns import Turns
from arena.clock import Clock
from arena.config import Limits
from arena.errors import RefusedError
from arena.labels.light import LightLabeller
from arena.pairing.matchmaker import Matchmaker
from arena.records import NO_REASON, Battle, Reason, State, Ticket, Turn, Verdict, new_battle_id
from arena.store import ConflictError, Store
from ranking.toolkit import marked, tr

ABANDON_AFTER = timedelta(days=1)
_NO_BATTLE = marked("There is no open battle here. Send a prompt to start one.")

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Referee:
    """Every method takes the voter from the signed cookie, and trusts nothing else that it is given."""

    store: Store
    matchmaker: Matchmaker
    labeller: LightLabeller
    admission: Admission
    allowance: Allowance
    turns: Turns
    metrics: Metrics
    limits: Limits
    tags: Sequence[str]  # that a reason can have
    notice: Notice
    clock: Clock

    async def ask(
        self, voter: str, ticket: Ticket | None, prompt: object, address: str = "", network: str | None = None
    ) -> Battle:
        """Starts a turn: a follow-up if the page holds an open battle's ticket, else the first of a new battle.

        `address` and `network` are hashes. A new battle is stored with its network, which the notice has told of.
        """
        text = checked_prompt(prompt, self.limits)
        with self.turns.reserved(voter):
            self.admission.count(voter=voter, address=address)
            if not self.store.voters.has_consented(voter, self.notice.version):
                raise RefusedError(tr("Please read and accept the notice first."))
            capped = await self.allowance.capped_entrants(has_a_battle=bool(ticket and ticket.turns))
            await self.admission.moderate(text)
            if ticket and ticket.turns:
                battle = await self._follow_up(voter, ticket, text, capped)
            else:
                battle = await self._open(voter, text, network, capped)
            self.turns.start(battle)
        return battle

    async def vote(self, voter: str, ticket: Ticket | None, verdict: Verdict, reason: Reason = NO_REASON) -> None:
        """Stores a vote, and returns once it is on disk. Only the first counts."""
        if ticket is None:
            raise RefusedError(tr(_NO_BATTLE))
        battle = self._own_battle(voter, ticket)
        if battle.state is State.VOTED:
            check_same_vote(battle, verdict)
            return
        check_ready(battle, ticket)
        battle = replace(battle, reason=checked_vote_reason(reason, self.tags))
        now = self.clock()
        seconds = battle.conversation[-1].seconds_on_show(now)
        excluded = exclusion(battle, verdict, seconds, self.store.battles.votes_on_prompt(battle), self.limits)
        try:
            await self.store.write(self.store.battles.add_vote, battle, verdict, excluded, seconds, now)
        except ConflictError:
            battle = self._own_battle(voter, ticket)
            if battle.state is not State.VOTED:
                raise
            check_same_vote(battle, verdict)
            return
        self.metrics.votes.inc()
        _log.info("Battle %s was voted on%s.", battle.id, f", excluded as {excluded}" if excluded else "")

    async def stop(self, voter: str, battle_id: str | None = None) -> None:
        """Stops the answers that are being written in this battle, or by default in any of the voter's."""
        await self.turns.end(voter, State.STOPPED, battle_id)

    async def leave(self, voter: str, ticket: Ticket | None) -> None:
        """Puts a battle away, and abandons it if it is open. One that has gone on in another tab is left to that."""
        battle = self.store.battles.get(voter, ticket.battle_id) if ticket else None
        if battle is None or (battle.state.is_open and battle.ticket != ticket):
            return
        await self.turns.end(voter, State.ABANDONED, battle.id)
        await self.store.write(self.store.battles.leave, voter, battle.id, self.clock())

    def already_asked(self, voter: str, ticket: Ticket | None, prompt: object) -> Battle | None:
        """The battle in which this very prompt is the latest, for a page that never heard whether it had arrived."""
        earlier_turns = (ticket.turns or 0) if ticket else 0
        battle = self.store.battles.get(voter, ticket.battle_id if ticket and earlier_turns else None)
        if battle is None or not battle.state.is_open or len(battle.turns) != earlier_turns + 1:
            return None
        return battle if battle.turns[-1].prompt.strip() == str(prompt).strip() else None

    async def abandon_idle(self) -> None:
        """Abandons the battles that have waited too long for a vote."""
        now = self.clock()
        await self.store.write(self.store.battles.abandon_idle, now - ABANDON_AFTER, now)

    async def _open(self, voter: str, prompt: str, network: str | None, capped: set[str]) -> Battle:
        draw = await self.matchmaker.draw(without=capped)
        a, b = (self.matchmaker.entrants[name] for name in draw.models)
        battle = Battle(new_battle_id(), voter, (a, b), State.ANSWERING, (Turn(prompt),))
        labels = self.labeller.label(prompt)
        await self.store.write(self.store.battles.add, battle, draw, labels, self.notice.version, self.clock(), network)
        return battle

    async def _follow_up(self, voter: str, ticket: Ticket, prompt: str, capped: set[str]) -> Battle:
        battle = self._own_battle(voter, ticket)
        check_follow_up(battle, ticket, self.limits)
        able = [self.matchmaker.entrants[name] for name in self.matchmaker.active() - capped]
        if not all(any(map(entrant.answers_like, able)) for entrant in battle.entrants):
            raise RefusedError(tr("The line-up has changed, so this battle cannot go on. You can still vote on it."))
        battle = replace(battle, state=State.ANSWERING, turns=(*battle.turns, Turn(prompt)))
        await self.store.write(self.store.battles.add_turn, battle, self.clock())
        return battle

    def _own_battle(self, voter: str, ticket: Ticket) -> Battle:
        battle = self.store.battles.get(voter, ticket.battle_id)
        if battle is None:
            raise RefusedError(tr(_NO_BATTLE))
        return battle
