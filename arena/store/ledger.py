"""The record of who entered the arena, on what terms, and who left."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlite_utils import Database

from arena.errors import SetupError
from arena.roster import Entrant
from serving.chat import Sampling


def check_terms(db: Database, entrants: Sequence[Entrant]) -> None:
    """Votes won by one model must not be credited to another."""
    for entrant in entrants:
        old, new = _terms(_latest(db, entrant.name) or entrant), _terms(entrant)
        changes = [f"{key} was {json.dumps(old[key], ensure_ascii=False)}" for key in old if old[key] != new[key]]
        voted = "SELECT 1 FROM vote_log WHERE ? IN (model_a, model_b) LIMIT 1"
        if changes and db.execute(voted, [entrant.name]).fetchall():
            raise SetupError(
                f'"{entrant.name}" won its votes on other terms: {", ".join(changes)}. '
                "Put that back, or enter the changed model under a new name."
            )


def enrol(db: Database, entrants: Sequence[Entrant], now: str) -> None:
    """Makes `entrants` the active line-up, and records each difference as an event."""
    check_terms(db, entrants)
    retired = {row["model"]: row["retired"] for row in db.query("SELECT model, retired FROM model_log")}
    events = []
    for entrant in entrants:
        if entrant.name not in retired:
            db.execute("INSERT INTO models VALUES (?)", [entrant.name])
            events += [(entrant.name, event, "added to the config") for event in ("entered", "published")]
        elif retired[entrant.name]:
            events.append((entrant.name, "entered", "returned to the config"))
        if _latest(db, entrant.name) != entrant:
            db.table("entrants").insert(_as_row(entrant))
    names = {entrant.name for entrant in entrants}
    events += [
        (name, "retired", "removed from the config") for name in retired if not retired[name] and name not in names
    ]
    for event in events:
        db.execute("INSERT INTO ledger (model, event, reason, time) VALUES (?, ?, ?, ?)", [*event, now])


def entrant_id(db: Database, entrant: Entrant) -> int:
    """The row that describes exactly this entrant."""
    row = _as_row(entrant)
    matches = " AND ".join(f"{column} IS :{column}" for column in row)
    return int(db.execute(f"SELECT max(id) FROM entrants WHERE {matches}", row).fetchone()[0])


def load_entrant(db: Database, row_id: int) -> Entrant:
    (row,) = db.query("SELECT * FROM entrants WHERE id = ?", [row_id])
    del row["id"]
    row.update(sampling=Sampling(**json.loads(row["sampling"])), aliases=tuple(json.loads(row["aliases"])))
    return Entrant(**row)


def _latest(db: Database, name: str) -> Entrant | None:
    (row_id,) = db.execute("SELECT max(id) FROM entrants WHERE name = ?", [name]).fetchone()
    return None if row_id is None else load_entrant(db, row_id)


def _terms(entrant: Entrant) -> dict[str, Any]:
    return {"model": entrant.model, "system_prompt": entrant.system_prompt, **asdict(entrant.sampling)}


def _as_row(entrant: Entrant) -> dict[str, Any]:
    return asdict(entrant) | {"sampling": json.dumps(asdict(entrant.sampling)), "aliases": json.dumps(entrant.aliases)}
