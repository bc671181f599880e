"""Gives each rater their next battle."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from arena.battles.admission import Admission
from arena.battles.consent import Notice
from arena.clock import Clock
from arena.labels.light import LightLabeller
from arena.pairing.matchmaker import Matchmaker
from arena.pairing.odds import Odds, table_of_wins
from arena.records import STUDYS_OWN, Battle, Deal, Draw, Labels, Pair, State, Turn, new_battle_id
from arena.store import ConflictError, Store
from arena.studies.deck import Deck, Progress, progress
from arena.studies.material import Material
from ranking.toolkit import Prompt


@dataclass(frozen=True)
class Assignment:
    """What a rater is to do now. There is no battle once they are done, or the study is closed."""

    battle: Battle | None
    progress: Progress
    is_closed: bool


@dataclass(frozen=True, kw_only=True)
class Dealer:
    store: Store
    material: Material
    deck: Deck
    matchmaker: Matchmaker  # which knows the entrants, and who is retired or paused
    labeller: LightLabeller
    pairing: str
    quota: int | None  # of votes, for each rater
    admission: Admission
    notice: Notice
    random: Random
    clock: Clock

    def assignment(self, voter: str) -> Assignment:
        """The rater's open battle, which is the same in every tab, if they have one."""
        deals = self.store.study.deals_of(voter)
        current = next((deal for deal in deals if deal.state.is_open), None)
        return Assignment(
            battle=self.store.battles.get(voter, current.battle_id) if current else None,
            progress=progress(deals, self.deck.left(self.matchmaker.active(), deals).total(), self.quota),
            is_closed=self.store.study.is_closed(),
        )

    async def deal(self, voter: str, address: str = "", network: str | None = None) -> None:
        """Gives a rater who has accepted the notice a battle, unless they have one, or there is none for them."""
        deals = self.store.study.deals_of(voter)
        left = self.deck.left(self.matchmaker.active(), deals)
        so_far = progress(deals, left.total(), self.quota)
        is_busy = any(deal.state.is_open for deal in deals)
        if is_busy or so_far.is_done or self.store.study.is_closed():
            return
        self.admission.count(address=address)
        draw, battle = await asyncio.to_thread(self._choose, voter, deals, left.keys())
        labels = self._labels(self.material.prompts[str(battle.question_id)])
        with suppress(ConflictError):  # another tab has just been dealt one, or the study was closed
            await self.store.write(
                self.store.battles.add, battle, draw, labels, self.notice.version, self.clock(), network
            )

    def _choose(self, voter: str, deals: Sequence[Deal], pairs: Collection[Pair]) -> tuple[Draw, Battle]:
        draw = self._odds().only(pairs).draw(self.random)
        pair = frozenset(draw.models)
        question = self.deck.question(pair, deals, self.store.study.exposures(pair), self.random)
        prompt = self.material.prompts[question]
        a, b = draw.models
        exchanges = zip(
            prompt.turns, self.material.answers[a][question], self.material.answers[b][question], strict=True
        )
        battle = Battle(
            id=new_battle_id(),
            voter=voter,
            entrants=(self.matchmaker.entrants[a], self.matchmaker.entrants[b]),
            state=State.READY,
            turns=tuple(Turn(asked, (answer_a, answer_b)) for asked, answer_a, answer_b in exchanges),
            question_id=question,
            reference=prompt.reference,
        )
        return draw, battle

    def _odds(self) -> Odds:
        names = sorted(self.matchmaker.active())
        if self.pairing == "uniform":
            return Odds.uniform(names)
        return Odds.among_rivals(names, *table_of_wins(names, self.store.battles.pair_totals()))

    def _labels(self, prompt: Prompt) -> Labels:
        """No other categories are mixed with those of the study's file."""
        labels = self.labeller.label(prompt.text)
        if any(each.category for each in self.material.prompts.values()):
            return replace(labels, category=prompt.category, category_by=STUDYS_OWN)
        return labels
