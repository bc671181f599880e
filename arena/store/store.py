"""Battles, votes and consents. Each method is one transaction, on disk when it returns."""

import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from arena import topics
from arena.battle import SIDES, Answer, Battle, State, Turn, Verdict
from arena.matchmaking import Draw
from arena.roster import Entrant
from arena.store import entrants
from arena.store.connection import Connection, StoreError, stamp
from arena.store.erasure import erase
from arena.store.judgements import Judgements
from arena.store.ledger import Ledger, codename
from arena.store.logs import Logs
from arena.store.moderation import Moderation
from ranking.logs.style import count_style
from serving.toolkit import Failure

_ABANDON = "UPDATE battles SET state = 'abandoned', updated = ? WHERE state IN ('answering', 'ready')"


@dataclass(frozen=True)
class Snapshot:
    revision: int
    fitted: datetime
    html: str


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection = Connection(path)
        self._entrant_rows: dict[Entrant, int] = {}  # rows never change
        self.has_remains = False  # of erased text, in the write-ahead log
        self.judgements = Judgements(self._connection)
        self.logs = Logs(self._connection)
        self.ledger = Ledger(self._connection)
        self.moderation = Moderation(self._connection)

    def close(self) -> None:
        self._connection.close()

    def secret(self, name: str) -> str:
        """A random value, made once and shared by every process that uses this database."""
        with self._connection.writing() as db:
            db.execute("INSERT INTO secrets VALUES (?, ?) ON CONFLICT DO NOTHING", [name, secrets.token_hex(32)])
            return str(db.execute("SELECT value FROM secrets WHERE name = ?", [name]).fetchone()[0])

    def has_consented(self, voter: str, version: str) -> bool:
        with self._connection.reading() as db:
            return bool(
                db.execute("SELECT 1 FROM consents WHERE voter = ? AND version = ?", [voter, version]).fetchall()
            )

    def add_consent(self, voter: str, version: str, notice: str, now: datetime) -> None:
        with self._connection.writing() as db:
            db.execute("INSERT INTO notices VALUES (?, ?) ON CONFLICT DO NOTHING", [version, notice])
            db.execute("INSERT INTO consents VALUES (?, ?, ?) ON CONFLICT DO NOTHING", [voter, version, stamp(now)])

    def add_battle(self, battle: Battle, draw: Draw, consent_version: str, now: datetime) -> None:
        """Stores the draw and the first prompt. The voter's open battle, if any, is abandoned."""
        lineup = json.dumps(draw.eligible, ensure_ascii=False)
        opening = battle.turns[0].prompt
        labels = {"category": topics.category(opening), "language": topics.language(opening)}
        with self._connection.writing() as db:
            _leave(db, battle.voter, now)
            db.execute("INSERT INTO lineups (models) VALUES (?) ON CONFLICT DO NOTHING", [lineup])
            row = {
                "battle_id": battle.id,
                "voter": battle.voter,
                "consent_version": consent_version,
                "prompt_digest": battle.prompt_digest,
                "sampler": draw.sampler,
                "draw_probability": draw.probability,
                "lineup": db.execute("SELECT id FROM lineups WHERE models = ?", [lineup]).fetchone()[0],
                "state": battle.state,
                "started": stamp(now),
                "updated": stamp(now),
            }
            for side, entrant in zip(SIDES, battle.entrants, strict=True):
                if entrant not in self._entrant_rows:
                    self._entrant_rows[entrant] = entrants.row_id(db, entrant)
                row |= {f"model_{side}": entrant.name, f"entrant_{side}": self._entrant_rows[entrant]}
            number = _insert(db, "battles", row | labels)
            _insert(db, "current_battles", {"voter": battle.voter, "battle": number})
            _insert(db, "turns", {"battle": number, "turn": 1, "asked": stamp(now), "prompt": opening})

    def add_turn(self, battle: Battle, now: datetime) -> None:
        with self._connection.writing() as db:
            _insert(db, "turns", _last_turn(db, battle) | {"asked": stamp(now), "prompt": battle.turns[-1].prompt})

    def finish_turn(self, battle: Battle, now: datetime) -> None:
        """Stores the last turn's answers, whole or not, and the state that they left the battle in."""
        with self._connection.writing() as db:
            turn = _last_turn(db, battle)
            for side, answer in zip(SIDES, battle.turns[-1].answers, strict=True):
                _insert(db, "answers", {**turn, "side": side, **asdict(answer)})
            db.execute(
                "UPDATE battles SET state = ?, updated = ? WHERE id = ? AND state = 'answering'",
                [battle.state, stamp(now), turn["battle"]],
            )

    def add_vote(self, battle: Battle, verdict: Verdict, excluded: str | None, seconds: float, now: datetime) -> None:
        style = {
            f"{feature}_{side}": count
            for index, side in enumerate(SIDES)
            for feature, count in count_style(battle.said(index)).items()
        }
        with self._connection.writing() as db:
            vote = {
                "voter": battle.voter,
                "winner": verdict,
                "time": stamp(now),
                "seconds_to_vote": seconds,
                "excluded": excluded,
            }
            _insert(db, "votes", _last_turn(db, battle) | vote | style)

    def leave_battle(self, voter: str, now: datetime) -> None:
        with self._connection.writing() as db:
            _leave(db, voter, now)

    def abandon_turn(self, battle: Battle, now: datetime) -> None:
        """Abandons the battle, unless its answers have arrived since it was read."""
        with self._connection.writing() as db:
            db.execute(f"{_ABANDON} AND state = 'answering' AND battle_id = ?", [stamp(now), battle.id])

    def abandon_idle(self, before: datetime, now: datetime) -> None:
        with self._connection.writing() as db:
            db.execute(f"{_ABANDON} AND updated < ?", [stamp(now), stamp(before)])

    def battle(self, voter: str, battle_id: str) -> Battle | None:
        """The battle, if it is this voter's."""
        with self._connection.reading() as db:
            return _load(db, "battles.voter = ? AND battle_id = ?", [voter, battle_id])

    def current_battle(self, voter: str) -> Battle | None:
        with self._connection.reading() as db:
            return _load(db, "id = (SELECT battle FROM current_battles WHERE voter = ?)", [voter])

    def battles_of(self, voter: str, most: int = -1) -> list[Battle]:
        """Newest first. Each is read on its own, so that a long history holds up nobody else."""
        with self._connection.reading() as db:
            ids = db.execute(
                "SELECT battle_id FROM battles WHERE voter = ? ORDER BY id DESC LIMIT ?", [voter, most]
            ).fetchall()
        return [battle for (own,) in ids if (battle := self.battle(voter, own))]

    def erase(self, voter: str, now: datetime) -> int:
        return erase(self._connection, voter, now)

    def scrub(self, thoroughly: bool = False) -> bool:
        """Clears the files of erased text. False if another reader is in the way."""
        self.has_remains = True
        with suppress(StoreError):
            self.has_remains = not self._connection.scrub(thoroughly)
        return not self.has_remains

    def votes_on_prompt(self, battle: Battle) -> int:
        """How many times this voter has voted on a battle that opened the same way."""
        query = "SELECT count(*) FROM battles WHERE voter = ? AND prompt_digest = ? AND state = 'voted'"
        with self._connection.reading() as db:
            return int(db.execute(query, [battle.voter, battle.prompt_digest]).fetchone()[0])

    def pair_totals(self) -> list[tuple[str, str, int, float]]:
        with self._connection.reading() as db:
            return db.execute("SELECT model_a, model_b, votes, won_by_a FROM pair_totals").fetchall()

    def snapshot(self) -> tuple[Snapshot | None, int]:
        """The leaderboard as last fitted, and the revision that the votes are at now."""
        with self._connection.reading() as db:
            rows = db.execute("SELECT revision, fitted, html FROM leaderboard").fetchall()
            (revision,) = db.execute("SELECT revision FROM changes").fetchone()
        return next((Snapshot(n, datetime.fromisoformat(time), html) for n, time, html in rows), None), revision

    def save_snapshot(self, snapshot: Snapshot) -> None:
        with self._connection.writing() as db:
            db.execute("DELETE FROM leaderboard")
            db.execute(
                "INSERT INTO leaderboard VALUES (?, ?, ?)", [snapshot.revision, stamp(snapshot.fitted), snapshot.html]
            )

    def copy_to(self, path: Path) -> None:
        self._connection.copy_to(path)


def _insert(db: Database, table: str, row: Mapping[str, Any]) -> int | None:
    """Twice as fast as `Table.insert`, which inspects the schema on every call."""
    statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return db.execute(statement, list(row.values())).lastrowid


def _last_turn(db: Database, battle: Battle) -> dict[str, Any]:
    (row_id,) = db.execute("SELECT id FROM battles WHERE battle_id = ?", [battle.id]).fetchone()
    return {"battle": row_id, "turn": len(battle.turns)}


def _leave(db: Database, voter: str, now: datetime) -> None:
    db.execute(f"{_ABANDON} AND voter = ?", [stamp(now), voter])
    db.execute("DELETE FROM current_battles WHERE voter = ?", [voter])


def _load(db: Database, where: str, parameters: list[str]) -> Battle | None:
    query = f"SELECT battles.*, winner, excluded FROM battles LEFT JOIN votes ON votes.battle = id WHERE {where}"
    rows = list(db.query(query, parameters))
    if not rows:
        return None
    (row,) = rows
    answers = {
        (a["turn"], a["side"]): _answer(a) for a in db.query("SELECT * FROM answers WHERE battle = ?", [row["id"]])
    }
    turns = db.execute("SELECT turn, prompt, asked FROM turns WHERE battle = ? ORDER BY turn", [row["id"]])
    return Battle(
        id=row["battle_id"],
        voter=row["voter"],
        entrants=(entrants.load(db, row["entrant_a"]), entrants.load(db, row["entrant_b"])),
        state=State(row["state"]),
        turns=tuple(
            Turn(
                prompt,
                (answers.get((n, "a"), Answer()), answers.get((n, "b"), Answer())),
                datetime.fromisoformat(asked),
            )
            for n, prompt, asked in turns
        ),
        verdict=row["winner"] and Verdict(row["winner"]),
        excluded=row["excluded"],
        codenames=(codename(db, row["model_a"]), codename(db, row["model_b"])),
    )


def _answer(row: Mapping[str, Any]) -> Answer:
    values = {field.name: row[field.name] for field in fields(Answer)}
    values["failure"] = row["failure"] and Failure(row["failure"])
    return Answer(**values)
