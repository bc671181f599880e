"""Reads a battle for a maintainer, who may see everything."""

import json
from itertools import zip_longest
from typing import Any

from sqlite_utils import Database

from arena.errors import SetupError
from arena.records import SIDES
from arena.store.connection import Connection
from arena.store.reports import REPORT_STATE
from arena.store.rows import first, vote_ids_of

Row = dict[str, Any]

_FEWEST_ID_CHARS = 4
_OF_AN_ANSWER = ("text", "reasoning", "finish_reason", "failure", "failure_detail")
_LABELS = "category, category_by, language, language_by, topic"
_OWN = f"""
    SELECT
        id, battle_id, 'arena' AS source, started AS time, battles.voter, model_a, model_b, state, winner,
        (SELECT excluded FROM vote_log WHERE vote_id = battles.id AND winner IS NOT NULL LIMIT 1) AS excluded,
        reason_tags, reason_note, labelled.*, consent_version AS notice,
        iif(reports.battle IS NULL, NULL, {REPORT_STATE}) AS report, reports.reason AS report_reason
    FROM battles LEFT JOIN votes ON votes.battle = id LEFT JOIN reports ON reports.battle = id
    CROSS JOIN (SELECT {_LABELS} FROM battle_log WHERE battle_id = ?1) AS labelled
    WHERE battle_id = ?1
"""
_TURNS = """
    SELECT turn, prompt, dropped, side, text, reasoning, finish_reason, failure, failure_detail
    FROM turns LEFT JOIN answers USING (battle, turn) WHERE battle = ? ORDER BY turn, side
"""
_FROM_AN_IMPORT = f"""
    SELECT
        battle_id, source, time, voter, model_a, model_b, 'voted' AS state, winner, excluded, reason_tags, reason_note,
        {_LABELS}, NULL AS notice, NULL AS report, NULL AS report_reason,
        prompt, response_a, response_b, conversation_a, conversation_b
    FROM vote_log WHERE battle_id = ? LIMIT 1
"""


class Review:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def whole_id(self, start: str) -> str:
        """The id of the one battle whose id is this, or else begins with it. An imported one's must be whole."""
        with self._connection.reading() as db:
            own = db.execute("SELECT battle_id FROM battles WHERE battle_id >= ? ORDER BY 1 LIMIT 2", [start.lower()])
            found = [battle_id for (battle_id,) in own if battle_id.startswith(start.lower())]
            if start not in found and vote_ids_of(db, start):
                return start
        if len(found) == 1 and len(start) >= _FEWEST_ID_CHARS:
            return str(found[0])
        if found:
            raise SetupError(f'"{start}" is too little of an id to tell which battle is meant. Give more of it.')
        raise SetupError(f'There is no battle "{start}". It may have been erased; `arena battles find` searches.')

    def battle(self, battle_id: str) -> Row:
        """All that is known of it, with its `turns`. An id that was imported with several votes gives the first."""
        with self._connection.reading() as db:
            if own := list(db.query(_OWN, [battle_id])):
                battle = _with_own_turns(db, own[0])
            else:
                (imported,) = db.query(_FROM_AN_IMPORT, [battle_id])
                battle = _with_imported_turns(imported)
            why_aside = first(db, "SELECT reason FROM battles_set_aside WHERE battle_id = ?", [battle_id])
        return battle | {"set_aside": why_aside}


def _with_own_turns(db: Database, battle: Row) -> Row:
    turns: dict[int, Row] = {}
    for row in db.query(_TURNS, [battle.pop("id")]):
        unanswered = {"prompt": row["prompt"], "dropped": row["dropped"], "a": None, "b": None}
        turn = turns.setdefault(row["turn"], unanswered)
        if row["side"]:
            turn[row["side"]] = {name: row[name] for name in _OF_AN_ANSWER}
    return battle | {"turns": list(turns.values())}


def _with_imported_turns(battle: Row) -> Row:
    """From its conversations if it has them, and otherwise from its prompt and responses."""
    prompts = [battle.pop("prompt")]
    answers = {}
    for side in SIDES:
        answers[side] = [battle.pop(f"response_{side}")]
        if messages := json.loads(battle.pop(f"conversation_{side}") or "[]"):
            prompts = [message["content"] for message in messages if message["role"] == "user"]
            answers[side] = [message["content"] for message in messages if message["role"] == "assistant"]
    turns = [
        {"prompt": prompt, "dropped": None, "a": _answer(a), "b": _answer(b)}
        for prompt, a, b in zip_longest(prompts, *answers.values())
        if prompt or a or b
    ]
    return battle | {"turns": turns}


def _answer(text: str | None) -> Row | None:
    return None if text is None else {"text": text}
