"""The one way in for the writes of an event loop, which must not wait for the disk."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from arena.store.connection import BUSY_SECONDS, ConflictError, StoreError

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Writer:
    """One thread, first come first served. SQLite takes one write at a time, and more threads only fight for it."""

    def __init__(self, longest_wait: float = BUSY_SECONDS) -> None:
        self._longest_wait = longest_wait
        self._thread = ThreadPoolExecutor(1, "writer")
        self.failing = False  # the database did not take the last write

    async def __call__(self, write: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Makes a write in its turn. If that comes too late it is refused, so a crowd hears of a lock all at once."""
        deadline = time.monotonic() + self._longest_wait

        def in_turn() -> Result:
            if time.monotonic() > deadline:
                raise StoreError("the database is busy")
            return write(*arguments)

        try:
            result = await asyncio.wrap_future(self._thread.submit(in_turn))
        except StoreError as error:
            self.failing = not isinstance(error, ConflictError)
            raise
        self.failing = False
        return result
