"""Lets one process at a time do a job of many transactions."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path

from arena.store.connection import StoreError


class Job(StrEnum):
    IMPORT = "import"  # adding, replacing or removing imports, or ruling on votes that may be theirs
    LABEL = "label"  # one pass over the battles and their topics
    WATCH = "watch"  # being the one of an arena's processes that labels in the background


@contextmanager
def job_lock(database: Path, job: Job, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Waits for as long as another process has the lock. One that dies lets go of it."""
    path = Path(f"{database.resolve()}-{job}-lock")
    try:
        file = os.open(path, os.O_RDONLY | os.O_CREAT, 0o644)
    except OSError as error:
        raise StoreError(f"cannot open {path}: {error.strerror}") from error
    try:
        _take(file, on_wait)
        yield
    finally:
        os.close(file)


def _take(file: int, on_wait: Callable[[], None]) -> None:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        on_wait()
        fcntl.flock(file, fcntl.LOCK_EX)
