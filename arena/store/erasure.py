"""Erases a voter's battles at their request, which is the one way that a vote cast here leaves the database."""

import hashlib
from contextlib import suppress
from datetime import datetime

from sqlite_utils import Database

from arena.store.connection import Connection, StoreError
from arena.store.rows import IMPORTED_BY_VOTER, mark_the_board_stale, stamp

_PARTS_OF_A_BATTLE = ("votes", "answers", "turns", "reports", "current_battles")


class Erasure:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.has_remains = False  # of erased text, in the write-ahead log

    def erase(self, voter: str, now: datetime) -> int:
        """Deletes the voter's battles, and returns how many went. That number and the time are recorded."""
        with self._connection.writing() as db:
            db.execute("INSERT INTO erasing VALUES (?)", [voter])  # which the triggers wait for
            db.execute(
                "DELETE FROM judgements WHERE battle_id IN (SELECT battle_id FROM battles WHERE voter = ?)", [voter]
            )
            for table in _PARTS_OF_A_BATTLE:
                db.execute(f"DELETE FROM {table} WHERE battle IN (SELECT id FROM battles WHERE voter = ?)", [voter])
            erased = db.execute("DELETE FROM battles WHERE voter = ?", [voter]).rowcount
            erased += _erase_imported(db, voter)
            db.execute("DELETE FROM erasing")
            if erased:
                db.execute("INSERT INTO erasures VALUES (?, ?)", [stamp(now), erased])
                mark_the_board_stale(db)
        return erased

    def scrub(self, thoroughly: bool = False) -> bool:
        """Clears the files of erased text. False if another reader is in the way."""
        self.has_remains = True
        with suppress(StoreError):
            self.has_remains = not self._connection.scrub(thoroughly)
        return not self.has_remains


def voter_digest(voter: str) -> bytes:
    """All that is kept of an erased voter from another log."""
    return hashlib.sha256(voter.encode()).digest()


def _erase_imported(db: Database, voter: str) -> int:
    """Deletes the voter's imported rows, and sees that no import brings them back."""
    their_battles = f"SELECT battle_id FROM imported_votes WHERE {IMPORTED_BY_VOTER}"
    db.execute(f"DELETE FROM judgements WHERE battle_id IN ({their_battles})", [voter])  # a judge can quote them
    db.execute(f"DELETE FROM corrections WHERE battle_id IN ({their_battles})", [voter])
    erased = db.execute(f"DELETE FROM imported_votes WHERE {IMPORTED_BY_VOTER}", [voter]).rowcount
    if erased:
        db.execute("INSERT INTO erased_voters VALUES (?) ON CONFLICT DO NOTHING", [voter_digest(voter)])
    return erased
