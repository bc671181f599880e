"""Keeps our processes from writing to, or checkpointing, one database at the same instant.

SQLite's own locks let one connection commit while another checkpoints. Before 3.51.3, which few Pythons have, that can
on rare occasions corrupt the file: https://sqlite.org/wal.html#walresetbug. A commit runs its own checkpoint, so a
lock that is held around every commit and every other checkpoint leaves the bug no opening.
"""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

POLL_SECONDS = 0.002


@contextmanager
def write_lock(path: Path, seconds: float) -> Iterator[None]:
    """Locks the file at `path`, or fails as SQLite's own lock would. A process that dies lets go of it."""
    deadline = time.monotonic() + seconds
    file = _open(path)
    try:
        while not _take(file):
            if time.monotonic() > deadline:
                raise sqlite3.OperationalError("database is locked")
            time.sleep(POLL_SECONDS)
        yield
    finally:
        fcntl.flock(file, fcntl.LOCK_UN)  # closing is not enough while a child that is being started shares the file
        os.close(file)


def _open(path: Path) -> int:
    """Reading is all that `flock` needs, so a file that root made does not lock the service's own user out."""
    try:
        return os.open(path, os.O_RDONLY | os.O_CREAT, 0o644)
    except OSError as error:
        raise sqlite3.OperationalError(f"cannot open {path}: {error.strerror}") from error


def _take(file: int) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
