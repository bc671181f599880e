"""Keeps the odds of the draw up to date with the votes, the ledger and the pool."""

import asyncio
from collections.abc import Sequence
from random import Random

import numpy as np
from cachetools import TTLCache

from arena.errors import RefusedError
from arena.matchmaking import Draw, Odds
from arena.roster import Entrant
from arena.store import Store
from serving.toolkit import Pool

_FRESH_SECONDS = 5


class Matchmaker:
    def __init__(self, store: Store, pool: Pool, entrants: Sequence[Entrant], pairing: str, random: Random) -> None:
        self.entrants = {entrant.name: entrant for entrant in entrants}
        self._store, self._pool, self._pairing, self._random = store, pool, pairing, random
        self._odds: TTLCache[tuple[str, ...], asyncio.Task[Odds]] = TTLCache(1, _FRESH_SECONDS)

    def active(self) -> set[str]:
        """Asked afresh each time, since `arena models retire` runs in another process."""
        return self.entrants.keys() & self._store.ledger.active()

    async def draw(self) -> Draw:
        active = self.active()
        names = tuple(sorted(active & self._pool.available()))
        if len(names) < 2:
            busy = len(active & self._pool.healthy()) >= 2
            cause = "The arena is busy" if busy else "Too few models are available"
            raise RefusedError(f"{cause} just now. Your prompt is still here: please try again in a moment.")
        if (odds := self._odds.get(names)) is None:  # those who ask meanwhile share the work
            odds = self._odds[names] = asyncio.create_task(asyncio.to_thread(self._compute, names))
        return (await asyncio.shield(odds)).draw(self._random)

    def _compute(self, names: tuple[str, ...]) -> Odds:
        if self._pairing == "uniform":
            return Odds.uniform(names)
        totals, private = self._store.pair_totals(), self._store.ledger.unpublished()
        order = sorted({*self.entrants, *(name for a, b, _, _ in totals for name in (a, b))})
        index, wins = {name: i for i, name in enumerate(order)}, np.zeros((len(order), len(order)))
        for a, b, votes, won in totals:
            wins[index[a], index[b]] += won
            wins[index[b], index[a]] += votes - won
        # A provider's private variants count as one, whatever families they claim.
        kin = {
            name: f"{entrant.provider}\n{'' if name in private else entrant.family}".casefold()
            for name, entrant in self.entrants.items()
            if name in names and (name in private or entrant.family)
        }
        return Odds.informative(names, kin, wins, order)
