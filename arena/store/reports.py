"""The battles that volunteers have reported."""

from datetime import datetime
from typing import Any

from arena.store.connection import Connection
from arena.store.rows import insert, own_battle, stamp

_WITH_ANY_NEW_REASON = "ON CONFLICT DO UPDATE SET reason = excluded.reason WHERE excluded.reason != ''"
_TURNS = """
    SELECT
        reports.time, battle_id, voter, model_a, model_b, turns.turn, prompt, a.text AS answer_a, b.text AS answer_b,
        reason, dropped
    FROM reports
    JOIN battles ON id = reports.battle
    JOIN turns ON turns.battle = id
    LEFT JOIN answers AS a ON (a.battle, a.turn, a.side) = (id, turns.turn, 'a')
    LEFT JOIN answers AS b ON (b.battle, b.turn, b.side) = (id, turns.turn, 'b')
    ORDER BY reports.time, id, turns.turn
"""


class Reports:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, voter: str, battle_id: str, reason: str, now: datetime) -> bool:
        """Reports the battle. False if it is not this voter's. A second report can only give a new reason."""
        with self._connection.writing() as db:
            battle = own_battle(db, voter, battle_id)
            if battle is not None:
                report = {"battle": battle, "time": stamp(now), "reason": reason}
                insert(db, "reports", report, _WITH_ANY_NEW_REASON)
            return battle is not None

    def withdraw(self, voter: str, battle_id: str) -> None:
        """Takes back the voter's report of one of their battles."""
        with self._connection.writing() as db:
            db.execute("DELETE FROM reports WHERE battle = ?", [own_battle(db, voter, battle_id)])

    def turns(self) -> list[dict[str, Any]]:
        """One row for each turn of each reported battle."""
        with self._connection.reading() as db:
            return list(db.query(_TURNS))
