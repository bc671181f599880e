"""Battles, with their turns, answers and votes."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, replace
from datetime import datetime
from typing import Any

from sqlite_utils import Database

from arena.models.entrant import Entrant
from arena.records import SIDES, Answer, Battle, Draw, Labels, Reason, State, Turn, Verdict
from arena.store import entrants
from arena.store.connection import ConflictError, Connection
from arena.store.rows import ABANDON, first, insert, own_battle, stamp, style_columns
from ranking.toolkit import TAG_SEPARATOR
from serving.toolkit import Failure

_BETWEEN_TAGS = f"{TAG_SEPARATOR} "
_LAST_TURN = "SELECT max(turn) FROM turns JOIN battles ON id = battle WHERE battle_id = ?"


class Battles:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._entrant_rows: dict[Entrant, int] = {}  # rows never change

    def add(
        self,
        battle: Battle,
        draw: Draw,
        labels: Labels,
        consent_version: str,
        now: datetime,
        network: str | None = None,
    ) -> None:
        """Stores the draw and the first prompt, and makes this the voter's current battle. `network` is a hash.

        A battle that is ready at once, as a study's is, is stored with all of its turns and answers.
        """
        with self._connection.writing() as db:
            row = {
                "battle_id": battle.id,
                "voter": battle.voter,
                "network": network,
                "consent_version": consent_version,
                "prompt_digest": battle.prompt_digest,
                "question_id": battle.question_id,
                "reference": battle.reference,
                "sampler": draw.sampler,
                "draw_probability": draw.probability,
                "lineup": _lineup(db, draw),
                "state": State.ANSWERING,
                "started": stamp(now),
                "updated": stamp(now),
                **vars(labels),
            }
            for side, entrant in zip(SIDES, battle.entrants, strict=True):
                row[f"model_{side}"] = entrant.name
                row[f"entrant_{side}"] = self._entrant_row(db, entrant)
            number = insert(db, "battles", row)
            db.execute("INSERT OR REPLACE INTO current_battles VALUES (?, ?)", [battle.voter, number])
            for count in range(1, len(battle.turns) + 1):
                so_far = replace(battle, turns=battle.turns[:count])
                _add_prompt(db, so_far, now)
                if battle.state is State.READY:
                    _add_answers(db, so_far, now)

    def add_turn(self, battle: Battle, now: datetime) -> None:
        """Stores the last turn's prompt."""
        with self._connection.writing() as db:
            _add_prompt(db, battle, now)

    def finish_turn(self, battle: Battle, now: datetime) -> None:
        """Stores the last turn's answers, whole or not, and the state that they left the battle in."""
        with self._connection.writing() as db:
            _add_answers(db, battle, now)

    def add_vote(self, battle: Battle, verdict: Verdict, excluded: str | None, seconds: float, now: datetime) -> None:
        """Stores the vote with the battle's `reason`. Raises `ConflictError` if that has moved on since it was read."""
        vote = {
            "turn": len(battle.conversation),
            "stopped_turns": battle.stopped_turns,
            "voter": battle.voter,
            "winner": verdict,
            "time": stamp(now),
            "seconds_to_vote": seconds,
            "excluded": excluded,
            "reason_tags": _BETWEEN_TAGS.join(battle.reason.tags) or None,
            "reason_note": battle.reason.note or None,
            **style_columns([battle.said(0), battle.said(1)]),
        }
        with self._connection.writing() as db:
            if first(db, _LAST_TURN, [battle.id]) != len(battle.turns):
                raise ConflictError("the battle has had another turn")
            insert(db, "votes", {"battle": _number(db, battle), **vote})

    def leave(self, voter: str, battle_id: str, now: datetime) -> None:
        """Abandons the voter's battle if it is open. Either way, it is no longer the current one."""
        with self._connection.writing() as db:
            number = own_battle(db, voter, battle_id)
            db.execute(f"{ABANDON} AND id = ?", [stamp(now), number])
            db.execute("DELETE FROM current_battles WHERE battle = ?", [number])

    def abandon_turn(self, battle: Battle, now: datetime) -> None:
        """Stores that the last turn ended with no answers, unless they have arrived since it was read."""
        with self._connection.writing() as db:
            _end_turn(db, battle, now)

    def abandon_idle(self, before: datetime, now: datetime) -> None:
        """Abandons the open battles in which nothing has happened since `before`. A study's wait for their raters."""
        with self._connection.writing() as db:
            db.execute(f"{ABANDON} AND updated < ? AND question_id IS NULL", [stamp(now), stamp(before)])

    def get(self, voter: str, battle_id: str | None = None) -> Battle | None:
        """The battle, if it is this voter's. By default it is the current one, which a new tab shows."""
        with self._connection.reading() as db:
            if battle_id is None:
                return _load(db, "id = (SELECT battle FROM current_battles WHERE voter = ?)", [voter])
            return _load(db, "battles.voter = ? AND battle_id = ?", [voter, battle_id])

    def of_voter(self, voter: str, before: str | None = None) -> Iterator[Battle]:
        """The voter's battles, newest first. Each is read on its own, so that a long history holds up nobody else."""
        query = """
            SELECT battle_id FROM battles
            WHERE voter = ?1 AND (?2 IS NULL OR id < (SELECT id FROM battles WHERE battle_id = ?2))
            ORDER BY id DESC
        """
        with self._connection.reading() as db:
            rows = db.execute(query, [voter, before]).fetchall()
        for (battle_id,) in rows:
            if battle := self.get(voter, battle_id):  # it can have been erased meanwhile
                yield battle

    def votes_on_prompt(self, battle: Battle) -> int:
        """How many times this voter has voted on a battle that opened the same way."""
        query = "SELECT count(*) FROM battles WHERE voter = ? AND prompt_digest = ? AND state = 'voted'"
        with self._connection.reading() as db:
            return int(first(db, query, [battle.voter, battle.prompt_digest]))

    def pair_totals(self) -> list[tuple[str, str, int, float]]:
        """For each ordered pair: A, B, their votes, and A's wins with ties as half."""
        with self._connection.reading() as db:
            return db.execute("SELECT model_a, model_b, votes, won_by_a FROM pair_totals").fetchall()

    def _entrant_row(self, db: Database, entrant: Entrant) -> int:
        if entrant not in self._entrant_rows:
            self._entrant_rows[entrant] = entrants.row_id(db, entrant)
        return self._entrant_rows[entrant]


def _lineup(db: Database, draw: Draw) -> int:
    models = json.dumps(draw.eligible, ensure_ascii=False)
    insert(db, "lineups", {"models": models}, "ON CONFLICT DO NOTHING")
    return int(first(db, "SELECT id FROM lineups WHERE models = ?", [models]))


def _number(db: Database, battle: Battle) -> int | None:
    number: int | None = first(db, "SELECT id FROM battles WHERE battle_id = ?", [battle.id])
    return number


def _last_turn(db: Database, battle: Battle) -> dict[str, Any]:
    return {"battle": _number(db, battle), "turn": len(battle.turns)}


def _add_prompt(db: Database, battle: Battle, now: datetime) -> None:
    insert(db, "turns", _last_turn(db, battle) | {"asked": stamp(now), "prompt": battle.turns[-1].prompt})


def _add_answers(db: Database, battle: Battle, now: datetime) -> None:
    turn = _last_turn(db, battle)
    if turn["battle"] is None:  # it was erased while the models wrote
        return
    for side, answer in zip(SIDES, battle.turns[-1].answers, strict=True):
        insert(db, "answers", {**turn, "side": side, **asdict(answer)})
    _end_turn(db, battle, now)


def _end_turn(db: Database, battle: Battle, now: datetime) -> None:
    """Records how the last turn ended, if it is still being answered: another process may have ended it."""
    number = first(db, "SELECT id FROM battles WHERE battle_id = ? AND state = 'answering'", [battle.id])
    turn = len(battle.turns)
    if number is None or first(db, _LAST_TURN, [battle.id]) != turn:
        return
    if dropped := battle.turns[-1].dropped:
        db.execute("UPDATE turns SET dropped = ? WHERE battle = ? AND turn = ?", [dropped, number, turn])
    db.execute("UPDATE battles SET state = ?, updated = ? WHERE id = ?", [battle.state, stamp(now), number])


def _load(db: Database, where: str, parameters: list[str]) -> Battle | None:
    query = f"""
        SELECT battles.*, winner, excluded, reason_tags, reason_note, id IN (SELECT battle FROM reports) AS reported,
            question_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM study_closings) AS is_sealed
        FROM battles LEFT JOIN votes ON votes.battle = id WHERE {where}
    """
    rows = list(db.query(query, parameters))
    if not rows:
        return None
    (row,) = rows
    return Battle(
        id=row["battle_id"],
        voter=row["voter"],
        entrants=(entrants.load(db, row["entrant_a"]), entrants.load(db, row["entrant_b"])),
        state=State(row["state"]),
        turns=_turns(db, row["id"]),
        verdict=Verdict(row["winner"]) if row["winner"] else None,
        reason=_reason(row),
        excluded=row["excluded"],
        reported=bool(row["reported"]),
        codenames=(_codename(db, row["model_a"]), _codename(db, row["model_b"])),
        question_id=row["question_id"],
        reference=row["reference"],
        is_sealed=bool(row["is_sealed"]),
    )


def _turns(db: Database, battle: int) -> tuple[Turn, ...]:
    rows = db.query("SELECT * FROM answers WHERE battle = ?", [battle])
    answers = {(row["turn"], row["side"]): _answer(row) for row in rows}
    turns = []
    for row in db.query("SELECT * FROM turns WHERE battle = ? ORDER BY turn", [battle]):
        a, b = (answers.get((row["turn"], side), Answer()) for side in SIDES)
        dropped = State(row["dropped"]) if row["dropped"] else None
        turns.append(Turn(row["prompt"], (a, b), datetime.fromisoformat(row["asked"]), dropped))
    return tuple(turns)


def _reason(row: Mapping[str, Any]) -> Reason:
    tags = row["reason_tags"].split(_BETWEEN_TAGS) if row["reason_tags"] else []
    return Reason(tuple(tags), row["reason_note"] or "")


def _answer(row: Mapping[str, Any]) -> Answer:
    values = {field.name: row[field.name] for field in fields(Answer)}
    values["failure"] = Failure(row["failure"]) if row["failure"] else None
    return Answer(**values)


def _codename(db: Database, name: str) -> str | None:
    codename: str | None = first(db, "SELECT codename FROM model_log WHERE model = ? AND published IS NULL", [name])
    return codename
