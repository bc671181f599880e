"""Opens the database safely, and runs transactions on it."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sqlite_utils import Database

from arena.errors import SetupError
from arena.store.migrations import migrations, scripts

_APPLICATION_ID = int.from_bytes(b"PWAR")
_BUSY_SECONDS = 5


class StoreError(Exception):
    """Nothing was written: the disk is full, say, or another program holds the lock."""


class ConflictError(StoreError):
    """The database's constraints refused a write, because another request got there first."""


def stamp(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Connection:
    """One connection, which threads take in turn."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        try:
            if path.exists():
                _check_is_ours(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = Database(sqlite3.connect(path, _BUSY_SECONDS, check_same_thread=False), execute_plugins=False)
            self._db.enable_wal()
            self._db.execute("PRAGMA synchronous = FULL")  # with less, a power cut can undo a commit
            self._db.execute("PRAGMA foreign_keys = ON")
            with self.writing() as db:
                db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                migrations().apply(db)
        except (OSError, sqlite3.Error, StoreError) as error:
            raise SetupError(f"Cannot open the database {path}: {error}. Choose another with --db.") from error

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """Commits to disk on leaving. It locks at once, since a deferred transaction fails rather than waits."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Database]:
        try:
            with self._lock, self._db.conn:
                self._db.execute(begin)
                yield self._db
        except sqlite3.IntegrityError as error:
            raise ConflictError(str(error)) from error
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error


def _check_is_ours(path: Path) -> None:
    """Looks read-only, so that a database that is refused is left as it was."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        db = Database(connection, execute_plugins=False)
        if db.table_names() and db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise SetupError(f"{path} is some other program's database. Choose another with --db.")
        known = scripts()
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(known) or any(step.name not in known for step in migrations().applied(db)):
            raise SetupError(
                f"{path} was written by a newer version of Pairwise Arena, and has been left untouched. "
                "Upgrade, or choose another database with --db."
            )
