"""An open database, with one part for each kind of thing that it holds."""

import secrets
from pathlib import Path

from arena.store.activity import Activity
from arena.store.battles import Battles
from arena.store.boards import Boards
from arena.store.connection import Connection
from arena.store.erasure import Erasure
from arena.store.imports import Imports
from arena.store.invitations import Invitations
from arena.store.judgements import Judgements
from arena.store.labels import BattleLabels
from arena.store.ledger import Ledger
from arena.store.logs import Logs
from arena.store.network_key import NetworkKey
from arena.store.reports import Reports
from arena.store.review import Review
from arena.store.samples import Samples
from arena.store.search import Search
from arena.store.set_aside import SetAside
from arena.store.spending import Spending
from arena.store.study import Study
from arena.store.topics import Topics
from arena.store.vote_rulings import VoteRulings
from arena.store.voters import Voters
from arena.store.writer import Writer

_SECRET_BYTES = 32


class Store:
    """Each method of a part is one transaction, on disk when it returns. An import or a vote ruling takes many.

    Code on the event loop makes every write as `await store.write(store.part.method, *arguments)`. It reads by key
    directly, since in WAL mode that never waits, and costs less than the trip to a thread.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection = Connection(path)
        self.write = Writer()
        self.activity = Activity(self._connection)
        self.battles = Battles(self._connection)
        self.boards = Boards(self._connection)
        self.erasure = Erasure(self._connection)
        self.imports = Imports(self._connection, path)
        self.invitations = Invitations(self._connection)
        self.judgements = Judgements(self._connection)
        self.labels = BattleLabels(self._connection)
        self.ledger = Ledger(self._connection)
        self.logs = Logs(self._connection)
        self.network_key = NetworkKey(self._connection, path)
        self.reports = Reports(self._connection)
        self.review = Review(self._connection)
        self.samples = Samples(self._connection)
        self.search = Search(self._connection)
        self.set_aside = SetAside(self._connection)
        self.spending = Spending(self._connection)
        self.study = Study(self._connection, path)
        self.topics = Topics(self._connection)
        self.vote_rulings = VoteRulings(self._connection, path)
        self.voters = Voters(self._connection)

    def secret(self, name: str) -> str:
        """A random value, made once and shared by every process that uses this database."""
        with self._connection.writing() as db:
            value = secrets.token_hex(_SECRET_BYTES)
            db.execute("INSERT INTO secrets VALUES (?, ?) ON CONFLICT DO NOTHING", [name, value])
            return str(db.execute("SELECT value FROM secrets WHERE name = ?", [name]).fetchone()[0])

    def copy_to(self, path: Path) -> None:
        """Writes a copy of the database as it is at one moment."""
        self._connection.copy_to(path)

    def close(self) -> None:
        self._connection.close()
