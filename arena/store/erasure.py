"""Erases a voter's battles at their request, which is the one way that anything leaves the database."""

from datetime import datetime

from arena.store.connection import Connection, stamp

_OWN = "(SELECT id FROM battles WHERE voter = :voter)"


def erase(connection: Connection, voter: str, now: datetime) -> int:
    """Returns how many battles went. Only that number and the time are recorded."""
    own = {"voter": voter}
    with connection.writing() as db:
        db.execute("INSERT INTO erasing VALUES (:voter)", own)  # which the triggers wait for
        db.execute(
            "DELETE FROM judgements WHERE battle_id IN (SELECT battle_id FROM battles WHERE voter = :voter)", own
        )
        for table in ("votes", "answers", "turns", "reports", "current_battles"):
            db.execute(f"DELETE FROM {table} WHERE battle IN {_OWN}", own)
        erased = sum(
            db.execute(f"DELETE FROM {t} WHERE voter = :voter", own).rowcount for t in ("battles", "imported_votes")
        )
        db.execute("DELETE FROM erasing")
        if erased:
            db.execute("INSERT INTO erasures VALUES (?, ?)", [stamp(now), erased])
            db.execute("UPDATE changes SET revision = revision + 1")
    return erased
