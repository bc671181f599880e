"""The current standings, refitted only when the votes have changed."""

import asyncio

import ranking
from arena.store import Store
from ranking.selection import NoVotesError


class Leaderboard:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = asyncio.Lock()
        self._revision: tuple[int, ...] | None = None
        self._standings: ranking.Standings | None = None

    async def standings(self) -> ranking.Standings | None:
        """None until a vote counts."""
        async with self._lock:
            revision = await asyncio.to_thread(self._store.revision)
            if revision != self._revision:
                self._standings, self._revision = await asyncio.to_thread(self._fit), revision
            return self._standings

    def _fit(self) -> ranking.Standings | None:
        try:
            return ranking.rank(self._store.path, public=True)
        except NoVotesError:
            return None
