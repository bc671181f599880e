"""Takes writes off the event loop, which must not wait for the disk."""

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

    def __init__(self, patience: float = BUSY_SECONDS) -> None:
        self._patience = patience
        self._thread = ThreadPoolExecutor(1, "writer")
        self.failing = False  # the database did not take the last write

    async def run(self, write: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """A write whose turn comes too late is refused, so that a whole crowd hears of a locked database at once."""
        deadline = time.monotonic() + self._patience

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
