"""Reports of battles, and voters whose votes a maintainer has set aside."""

from datetime import datetime
from typing import Any

from arena.errors import SetupError
from arena.store.connection import Connection, stamp


class Moderation:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def report(self, voter: str, battle_id: str, now: datetime) -> bool:
        """Reports the battle, if it is this voter's."""
        with self._connection.writing() as db:
            rows = db.execute("SELECT id FROM battles WHERE voter = ? AND battle_id = ?", [voter, battle_id]).fetchall()
            for (battle,) in rows:
                db.execute("INSERT INTO reports VALUES (?, ?) ON CONFLICT DO NOTHING", [battle, stamp(now)])
            return bool(rows)

    def reports(self) -> list[dict[str, Any]]:
        """One row for each turn of each reported battle."""
        answer = (
            "(SELECT text FROM answers WHERE battle = id AND answers.turn = turns.turn AND side = '{0}') AS answer_{0}"
        )
        columns = (
            f"reports.time, battle_id, voter, model_a, model_b, turn, prompt, {', '.join(map(answer.format, 'ab'))}"
        )
        with self._connection.reading() as db:
            tables = "reports JOIN battles ON id = reports.battle JOIN turns ON turns.battle = id"
            return list(db.query(f"SELECT {columns} FROM {tables} ORDER BY reports.time, id, turn"))

    def set_excluded(self, voter: str, excluded: bool, reason: str, now: datetime) -> int:
        """Applies to the voter's past and future votes. Returns how many there are so far."""
        with self._connection.writing() as db:
            if not db.execute(
                "SELECT 1 FROM consents WHERE voter = ?1 UNION SELECT 1 FROM imported_votes WHERE voter = ?1", [voter]
            ).fetchall():
                raise SetupError(f'There is no voter "{voter}". `arena voters list` shows their ids.')
            if excluded == bool(db.execute("SELECT 1 FROM excluded_voters WHERE voter = ?", [voter]).fetchall()):
                raise SetupError(f"{voter} is {'already' if excluded else 'not'} excluded.")
            db.execute(
                "INSERT INTO rulings (voter, excluded, reason, time) VALUES (?, ?, ?, ?)",
                [voter, excluded, reason, stamp(now)],
            )
            voted = "SELECT total(count) FROM vote_log WHERE voter = ?"
            return int(db.execute(voted, [voter]).fetchone()[0])

    def voters(self, most: int) -> list[dict[str, Any]]:
        """The excluded, and then the busiest."""
        query = """
            SELECT voter, sum(count) AS votes, max(time) AS latest, reason AS excluded
            FROM vote_log LEFT JOIN excluded_voters USING (voter) WHERE voter IS NOT NULL
            GROUP BY voter ORDER BY reason IS NULL, votes DESC LIMIT ?
        """
        with self._connection.reading() as db:
            return list(db.query(query, [most]))
