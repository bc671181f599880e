"""The battles that a judge can be shown, and its verdicts."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from arena.battle import SIDES
from arena.judging.cases import Case, digest
from arena.store.connection import Connection, stamp
from ranking.logs.style import count_style

_TEXT = "model_a, model_b, category, language, prompt, response_a, response_b, conversation_a, conversation_b"
_LAST_TURN = "(SELECT max(turn) FROM turns WHERE battle = id)"
# Each source of battles: its key, its further columns, and which of its rows have two whole answers.
_SOURCES = (
    (
        "id",
        f"battle_id, NULL AS question_id, {_LAST_TURN} AS turn FROM battle_log",
        "state IN ('voted', 'abandoned') "
        f"AND 2 = (SELECT count(finish_reason) FROM answers WHERE battle = id AND turn = {_LAST_TURN})",
    ),
    (
        "rowid",
        "battle_id, question_id, turn FROM imported_votes",
        "prompt IS NOT NULL AND response_a IS NOT NULL AND response_b IS NOT NULL",
    ),
)
_PAGE = 200


class Judgements:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def count_battles(self) -> int:
        with self._connection.reading() as db:
            queries = (f"SELECT count(*) FROM (SELECT {columns} WHERE {where})" for _, columns, where in _SOURCES)
            return sum(db.execute(query).fetchone()[0] for query in queries)

    def battles(self) -> Iterator[Case]:
        """Read a page at a time, so that no snapshot is held while a judge thinks."""
        for key, columns, where in _SOURCES:
            query, last = f"SELECT {key} AS n, {_TEXT}, {columns} WHERE {where} AND n > ? ORDER BY n LIMIT {_PAGE}", 0
            while True:
                with self._connection.reading() as db:
                    rows = list(db.query(query, [last]))
                if not rows:
                    break
                yield from map(_case, rows)
                last = rows[-1]["n"]

    def answer(self, key: str) -> str | None:
        with self._connection.reading() as db:
            return next(
                (str(text) for (text,) in db.execute("SELECT text FROM trial_answers WHERE id = ?", [key]).fetchall()),
                None,
            )

    def add_answer(self, key: str, model: str, prompt: str, text: str) -> None:
        with self._connection.writing() as db:
            db.execute(
                "INSERT INTO trial_answers VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", [key, model, prompt, text]
            )

    def orders_left(self, judge: str, case: Case) -> list[bool]:
        """Which of False, for A first, and True, for B first, are still to be judged."""
        query = (
            "SELECT winner_forward, winner_swapped FROM judgements WHERE (battle_id, judge, model_a, model_b) = "
            "(?, ?, ?, ?)"
        )
        with self._connection.reading() as db:
            (done,) = db.execute(query, [case.battle_id, judge, *case.models]).fetchall() or [(None, None)]
        return [swapped for swapped in (False, True) if done[swapped] is None]

    def add(self, judge: str, case: Case, swapped: bool, winner: str, now: datetime) -> None:
        column = "winner_swapped" if swapped else "winner_forward"
        row: dict[str, Any] = {
            name: getattr(case, name) for name in ("battle_id", "question_id", "turn", "category", "language")
        }
        row |= {"judge": judge, column: winner, "time": stamp(now)}
        for side, model, answer in zip(SIDES, case.models, case.answers, strict=True):
            row |= {f"model_{side}": model} | {f"{feature}_{side}": n for feature, n in count_style(answer).items()}
        insert = f"INSERT INTO judgements ({', '.join(row)}) VALUES (:{', :'.join(row)})"
        with self._connection.writing() as db:
            db.execute(f"{insert} ON CONFLICT DO UPDATE SET {column} = excluded.{column}", row)

    def tally(self, judge: str) -> tuple[int, int, int]:
        """Battles judged in both orders; and of those, the inconsistent and the unparsed."""
        query = "SELECT count(*), total(inconsistent), count(excluded) FROM judge_log WHERE voter = ?"
        with self._connection.reading() as db:
            judged, inconsistent, unparsed = map(int, db.execute(query, [judge]).fetchone())
        return judged, inconsistent, unparsed


def _case(row: dict[str, Any]) -> Case:
    prompt, answers = row["prompt"], [row["response_a"], row["response_b"]]
    conversations = [json.loads(row[f"conversation_{side}"] or "[]") for side in SIDES]
    if all(len(messages) > 2 for messages in conversations):  # follow-ups go between the answers that they came between
        prompt = conversations[0][0]["content"]
        answers = [
            "\n\n".join(f"[Follow-up] {m['content']}" if m["role"] == "user" else m["content"] for m in messages[1:])
            for messages in conversations
        ]
    models, (a, b) = (row["model_a"], row["model_b"]), answers
    battle_id = row["battle_id"] or digest(models, prompt, answers)
    return Case(battle_id, models, prompt, (a, b), row["question_id"], row["turn"], row["category"], row["language"])
