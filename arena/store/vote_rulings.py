"""Maintainers' rulings on sets of votes, own or imported: all or nothing, and without holding up an arena's votes.

A set is written a part at a time under a draft, which no reader sees. One short transaction puts the ruling in force,
and one lifts it. A vote is excluded for as long as any ruling on it is in force.
"""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from arena.store.connection import Connection
from arena.store.job_lock import Job, job_lock
from arena.store.rows import insert, stamp

_PART_VOTES = 2000
_LISTED = "(SELECT value FROM json_each(?))"
# A battle that began after the votes were chosen can have the number of one that has since been erased.
_ADD_VOTES = """
    INSERT INTO ruled_votes (vote_id, ruling)
    SELECT value, :ruling FROM json_each(:vote_ids)
    WHERE EXISTS (SELECT 1 FROM battles WHERE battles.id = value AND state = 'voted' AND started <= :chosen)
        OR EXISTS (SELECT 1 FROM imported_votes WHERE imported_votes.id = -value)
"""
_DELETE_SOME_VOTES = """
    DELETE FROM ruled_votes
    WHERE ruling = ?1 AND vote_id IN (SELECT vote_id FROM ruled_votes WHERE ruling = ?1 LIMIT ?2)
"""


@dataclass(frozen=True, kw_only=True)
class Ruling:
    excluded_as: str  # what the vote log says of its votes
    subject: str  # what it is about, such as a ring's model
    kind: str  # how its votes were chosen
    reason: str  # in the maintainer's words


@dataclass(frozen=True, kw_only=True)
class InForce(Ruling):
    id: int
    time: str


@dataclass(frozen=True, kw_only=True)
class Tally:
    counted: int
    excluded: int  # for any reason


class VoteRulings:
    """Votes are named by their `vote_id` in the vote log."""

    def __init__(self, connection: Connection, database: Path) -> None:
        self._connection = connection
        self._database = database

    def in_force(self, excluded_as: str) -> list[InForce]:
        """Oldest first."""
        query = "SELECT * FROM rulings_in_force WHERE excluded_as = ? ORDER BY id"
        with self._connection.reading() as db:
            return [InForce(**row) for row in db.query(query, [excluded_as])]

    def vote_ids(self, rulings: Collection[InForce]) -> set[int]:
        """The votes that the rulings cover, less any that have since been erased or removed."""
        query = f"SELECT vote_id FROM ruled_votes WHERE ruling IN {_LISTED}"
        with self._connection.reading() as db:
            return {vote_id for (vote_id,) in db.execute(query, [_as_json([ruling.id for ruling in rulings])])}

    def tally(self, vote_ids: Collection[int]) -> Tally:
        """How many votes these rows stand for."""
        # Without the LIMIT, SQLite works out every column of every row.
        rows = f"SELECT count, excluded FROM vote_log WHERE vote_id IN {_LISTED} LIMIT -1"
        query = f"SELECT total(count), total(count) FILTER (WHERE excluded IS NULL) FROM ({rows})"
        with self._connection.reading() as db:
            votes, counted = db.execute(query, [_as_json(vote_ids)]).fetchone()
        return Tally(counted=int(counted), excluded=int(votes - counted))

    def votes(self, vote_ids: Collection[int]) -> list[dict[str, Any]]:
        """What a maintainer needs in order to judge these votes, oldest first."""
        query = f"""
            SELECT vote_id, battle_id, time, voter, network, model_a, model_b, winner, count, excluded, prompt
            FROM vote_log WHERE vote_id IN {_LISTED}
        """
        with self._connection.reading() as db:
            rows = list(db.query(query, [_as_json(vote_ids)]))
        return sorted(rows, key=lambda row: row["time"] or "")

    @contextmanager
    def choosing(self, now: datetime, on_wait: Callable[[], None] = lambda: None) -> Iterator["RulingEditor"]:
        """For choosing votes and excluding them. No import runs meanwhile, since it could give their ids to others."""
        with job_lock(self._database, Job.IMPORT, on_wait):
            self._delete_drafts()
            yield RulingEditor(self._connection, chosen=now)

    def lift(self, rulings: Collection[InForce], reason: str, now: datetime) -> None:
        """Ends the rulings, which stay on record."""
        statement = f"UPDATE vote_rulings SET lifted = ?, lifted_reason = ? WHERE lifted IS NULL AND id IN {_LISTED}"
        with self._connection.writing() as db:
            db.execute(statement, [stamp(now), reason, _as_json([ruling.id for ruling in rulings])])

    def _delete_drafts(self) -> None:
        """Deletes what a killed process left."""
        with self._connection.reading() as db:
            drafts = db.execute("SELECT id FROM vote_rulings WHERE time IS NULL").fetchall()
        for (draft,) in drafts:
            while self._delete_part(draft):
                pass
            with self._connection.writing_one_of_many() as db:
                db.execute("DELETE FROM vote_rulings WHERE id = ?", [draft])

    def _delete_part(self, draft: int) -> bool:
        """False once there is none left."""
        with self._connection.writing_one_of_many() as db:
            return bool(db.execute(_DELETE_SOME_VOTES, [draft, _PART_VOTES]).rowcount)


class RulingEditor:
    """What can be done with the ids of votes that were read since the time `chosen`."""

    def __init__(self, connection: Connection, chosen: datetime) -> None:
        self._connection = connection
        self._chosen = chosen

    def exclude(self, vote_ids: Mapping[Ruling, Collection[int]], now: datetime) -> None:
        """Puts each ruling in force on its votes, all at one moment."""
        drafts = [self._draft(ruling, sorted(set(ids))) for ruling, ids in vote_ids.items()]
        with self._connection.writing_one_of_many() as db:
            db.execute(f"UPDATE vote_rulings SET time = ? WHERE id IN {_LISTED}", [stamp(now), _as_json(drafts)])

    def _draft(self, ruling: Ruling, vote_ids: list[int]) -> int:
        with self._connection.writing_one_of_many() as db:
            draft = insert(db, "vote_rulings", asdict(ruling))
        assert draft is not None
        for start in range(0, len(vote_ids), _PART_VOTES):
            part = _as_json(vote_ids[start : start + _PART_VOTES])
            with self._connection.writing_one_of_many() as db:
                db.execute(_ADD_VOTES, {"ruling": draft, "vote_ids": part, "chosen": stamp(self._chosen)})
        return draft


def _as_json(numbers: Collection[int]) -> str:
    """One parameter for a list of any length."""
    return json.dumps([int(number) for number in numbers])
