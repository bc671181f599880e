"""The standings that the page shows. They are refitted in another process, so that no battle waits for them."""

import asyncio
import logging
import math
import time
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from threading import Lock

from arena.children import child_process
from arena.clock import now
from arena.store import Store, StoreError
from arena.store.boards import Fitted
from ranking.toolkit import Report, report_from_json

_VOTES_A_SECOND_OF_REST = 2000  # so that a large arena is not always refitting
_MOST_REST_OVER_WORK = 20  # the revision also counts the votes of imports that have been removed
_REST_AFTER_FAILURE_SECONDS = 30

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Latest:
    """The last good fit. Without a `report` there is nothing to show."""

    is_current: bool  # it has every vote
    refit_failed: bool  # when it was last tried
    report: Report | None = None
    fitted: datetime | None = None
    is_sealed: bool = False  # a study is running, and its raters may learn no name


class Leaderboard:
    def __init__(self, store: Store, is_study: bool = False) -> None:
        self._store = store
        self._is_study = is_study
        self._refit: asyncio.Task[None] | None = None
        self._rests_until = 0.0
        self._refit_failed = False
        self._reading = Lock()
        self._fitted: Fitted | None = None

    async def latest(self) -> Latest:
        """Gives what is stored, without waiting for a refit."""
        return await asyncio.to_thread(self._read)

    async def refresh(self) -> None:
        """Refits, unless that is needless or too soon. Callers at the same time share one refit."""
        for _ in range(2):  # one that is under way may have begun before the latest vote
            latest = await self.latest()
            if not latest.is_current and not self._refit and time.monotonic() >= self._rests_until:
                self._refit = asyncio.create_task(self._run())
            if self._refit:
                await asyncio.wait([self._refit])

    async def close(self) -> None:
        """Ends any refit that is under way, and starts no more."""
        self._rests_until = math.inf
        if refit := self._refit:
            refit.cancel()
            await asyncio.wait([refit])

    def _read(self) -> Latest:
        if self._is_study and not self._store.study.is_closed():
            return Latest(is_current=True, refit_failed=False, is_sealed=True)
        with self._reading:  # a large report is read and parsed once, however many ask
            if self._fitted is None or self._fitted.time != self._store.boards.fitted_at():
                self._fitted = self._store.boards.latest()
            return self._latest_of(self._fitted)

    def _latest_of(self, fitted: Fitted | None) -> Latest:
        revision = self._store.boards.revision()
        if fitted is None:
            return Latest(is_current=revision == 0, refit_failed=self._refit_failed)
        try:
            report = _parsed(fitted.report) if fitted.report else None
        except ValueError:  # another release stored it, in a shape of its own
            return Latest(is_current=False, refit_failed=self._refit_failed)
        return Latest(fitted.revision == revision, self._refit_failed, report, fitted.time)

    async def _run(self) -> None:
        """Stores a new fit only once it is known to be whole, so that a failure leaves the last one."""
        try:
            revision = self._store.boards.revision()
            started = now()
            report = await self._fit()
            if report:
                await asyncio.to_thread(_parsed, report)
            await self._store.write(self._store.boards.save, Fitted(revision, started, report))
            seconds = (now() - started).total_seconds()
            rest = min(revision / _VOTES_A_SECOND_OF_REST, seconds * _MOST_REST_OVER_WORK)
            self._refit_failed = False
        except (OSError, ValueError, StoreError) as error:
            _log.error("The standings were not refitted: %s", error)
            rest = _REST_AFTER_FAILURE_SECONDS
            self._refit_failed = True
        finally:
            self._refit = None
        self._rests_until = time.monotonic() + rest

    async def _fit(self) -> str | None:
        async with child_process("arena.board.refit", self._store.path, stdout=asyncio.subprocess.PIPE) as process:
            output, _ = await process.communicate()
        if process.returncode:
            raise OSError(f"the refit ended with status {process.returncode}")
        return output.decode() or None


@lru_cache(maxsize=1)
def _parsed(report: str) -> Report:
    return report_from_json(report)
