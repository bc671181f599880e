"""Opens the database safely, and runs transactions on it."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from sqlite_utils import Database

from arena.errors import SetupError
from arena.store.migrations import migrations, scripts
from arena.store.write_lock import POLL_SECONDS, write_lock

_APPLICATION_ID = int.from_bytes(b"PWAR")
BUSY_SECONDS = 5
_READER_MILLISECONDS = 100
_GIVE_WAY_SECONDS = 3 * POLL_SECONDS  # time enough for a waiting process to find the lock free
_QUICK_REBUILD_PAGES = 16_000  # 64 MB
_NO_TRANSACTION = "SELECT 1"  # in place of BEGIN, for the statements that cannot run inside one


class StoreError(Exception):
    """Nothing was written: the disk is full, say, or another program holds the lock."""


class ConflictError(StoreError):
    """The database's constraints refused a write, because another request got there first."""


class Connection:
    """Two connections, which threads take in turn: reading must go on while a write waits for the file."""

    def __init__(self, path: Path) -> None:
        self._write_lock = threading.Lock()
        self._read_lock = threading.Lock()
        self._lock_file = Path(f"{path.resolve()}-lock")
        try:
            if path.exists():
                _check_is_ours(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = _connect(path)
            self._db.enable_wal()
            self._db.execute("PRAGMA synchronous = FULL")  # with less, a power cut can undo a commit
            self._db.execute("PRAGMA fullfsync = ON")  # on macOS, a plain sync stops at the drive's cache
            self._db.execute("PRAGMA foreign_keys = ON")
            self._db.execute("PRAGMA secure_delete = ON")  # erased text is overwritten
            if migrations().pending(self._db):  # or a command that only reads would wait for the lock
                with self.writing() as db:
                    db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                    migrations().apply(db)
            self._reader = _connect(path)
        except (OSError, sqlite3.Error, StoreError) as error:
            raise SetupError(f"Cannot open the database {path}: {error}. Choose another with --db.") from error

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """A transaction that sees one moment of the database."""
        with _transaction(self._reader, self._read_lock, "BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """A transaction that is on disk when it is left. It locks at once, as a deferred one would fail, not wait."""
        with self._alone("BEGIN IMMEDIATE") as db:
            yield db

    @contextmanager
    def writing_one_of_many(self) -> Iterator[Database]:
        """One of a long run of transactions. The lock has no queue, so without a pause nobody else would get it."""
        time.sleep(_GIVE_WAY_SECONDS)
        with self.writing() as db:
            yield db

    def scrub(self, thoroughly: bool) -> bool:
        """Empties the write-ahead log, if it can. A small file is rebuilt too, lest a moved row has left a copy."""
        with self._alone(_NO_TRANSACTION) as db:
            if not _empty_the_log(db):  # a rebuild would only add the whole file to it
                return False
            if thoroughly or db.execute("PRAGMA page_count").fetchone()[0] < _QUICK_REBUILD_PAGES:
                db.execute("VACUUM")
            return _empty_the_log(db)

    def copy_to(self, path: Path) -> None:
        """Writes one consistent snapshot, which holds up no writer."""
        with _transaction(self._reader, self._read_lock, _NO_TRANSACTION) as db:
            db.execute("VACUUM INTO ?", [str(path)])

    def close(self) -> None:
        with self._write_lock, self._read_lock:
            self._reader.close()
            self._db.close()

    def _alone(self, begin: str) -> AbstractContextManager[Database]:
        """The writing connection, while no other process of ours writes or checkpoints."""
        return _transaction(self._db, self._write_lock, begin, write_lock(self._lock_file, BUSY_SECONDS))


def _connect(path: Path) -> Database:
    return Database(sqlite3.connect(path, BUSY_SECONDS, check_same_thread=False), execute_plugins=False)


def _empty_the_log(db: Database) -> bool:
    """False if a reader is in the way. It is waited for only briefly, since every write waits meanwhile."""
    db.execute(f"PRAGMA busy_timeout = {_READER_MILLISECONDS}")
    try:
        was_blocked, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    finally:
        db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
    return not was_blocked


@contextmanager
def _transaction(
    db: Database, lock: threading.Lock, begin: str, among_processes: AbstractContextManager[None] | None = None
) -> Iterator[Database]:
    if not lock.acquire(timeout=BUSY_SECONDS):
        raise StoreError("the database is busy")
    try:
        with among_processes or nullcontext(), db.conn:
            db.execute(begin)
            yield db
    except sqlite3.IntegrityError as error:
        raise ConflictError(str(error)) from error
    except sqlite3.Error as error:
        raise StoreError(str(error)) from error
    finally:
        lock.release()


def _check_is_ours(path: Path) -> None:
    """Refuses another program's database, or a newer release's. It only reads, so the file is left as it was."""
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
