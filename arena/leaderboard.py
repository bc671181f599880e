"""The standings that the page shows. They are refitted in another process, so that no battle waits for them."""

import asyncio
import logging
import os
import sys
import time
from datetime import UTC, datetime

from arena.store import Store, StoreError
from arena.store.store import Snapshot

_VOTES_A_SECOND_OF_REST = 2000  # so that a large arena is not always refitting

_log = logging.getLogger(__name__)


class Leaderboard:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._refit: asyncio.Task[None] | None = None
        self._rested = 0.0

    async def latest(self) -> tuple[Snapshot | None, bool]:
        """The last fit, at once, and whether it has every vote."""
        snapshot, revision = await asyncio.to_thread(self._store.snapshot)
        return snapshot, revision == (snapshot.revision if snapshot else 0)

    async def refresh(self) -> None:
        """Refits, unless that is needless or too soon. Callers at the same time share one refit."""
        for _ in range(2):  # one that is under way may have begun before the latest vote
            if not (await self.latest())[1] and time.monotonic() >= self._rested and not self._refit:
                self._refit = asyncio.create_task(self._run())
            if self._refit:
                await asyncio.wait([self._refit])

    async def close(self) -> None:
        if refit := self._refit:
            refit.cancel()
            await asyncio.wait([refit])

    async def _run(self) -> None:
        process = None
        try:
            (_, revision), now = await asyncio.to_thread(self._store.snapshot), datetime.now(UTC)
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "arena.refit", str(self._store.path)),
                stdout=asyncio.subprocess.PIPE,
                env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            )
            html, _ = await process.communicate()
            if process.returncode:
                raise OSError(f"the refit ended with status {process.returncode}")
            await asyncio.to_thread(self._store.save_snapshot, Snapshot(revision, now, html.decode()))
            self._rested = time.monotonic() + revision / _VOTES_A_SECOND_OF_REST
        except (OSError, StoreError) as error:
            _log.error("The standings were not refitted: %s", error)
            self._rested = time.monotonic() + 30
        finally:
            self._refit = None
            if process and process.returncode is None:
                process.kill()
                await process.wait()
