"""The descriptions that the config has given each model."""

import json
from dataclasses import asdict
from typing import Any

from sqlite_utils import Database

from arena.errors import SetupError
from arena.roster import Entrant
from serving.chat import Sampling


def describe(db: Database, entrant: Entrant) -> None:
    if _latest(db, entrant.name) != entrant:
        db.table("entrants").insert(_as_row(entrant))


def row_id(db: Database, entrant: Entrant) -> int:
    """The row that describes exactly this entrant."""
    row = _as_row(entrant)
    matches = " AND ".join(f"{column} IS :{column}" for column in row)
    return int(db.execute(f"SELECT max(id) FROM entrants WHERE {matches}", row).fetchone()[0])


def load(db: Database, number: int) -> Entrant:
    (row,) = db.query("SELECT * FROM entrants WHERE id = ?", [number])
    del row["id"]
    row.update(sampling=Sampling(**json.loads(row["sampling"])), aliases=tuple(json.loads(row["aliases"])))
    row.update(private=bool(row["private"]))
    return Entrant(**row)


def check_terms(db: Database, entrant: Entrant) -> None:
    """Votes won by one model must not be credited to another, nor a private variant moved out of its family."""
    before = _latest(db, entrant.name) or entrant
    old, new = _terms(before, before.private), _terms(entrant, before.private)
    changes = [f"{key} was {json.dumps(old[key], ensure_ascii=False)}" for key in old if old[key] != new[key]]
    voted = "SELECT 1 FROM battles WHERE (model_a = :n AND state = 'voted') OR (model_b = :n AND state = 'voted')"
    if changes and db.execute(f"{voted} LIMIT 1", {"n": entrant.name}).fetchall():
        raise SetupError(
            f'"{entrant.name}" won its votes on other terms: {", ".join(changes)}. '
            "Put that back, or enter the changed model under a new name."
        )


def _latest(db: Database, name: str) -> Entrant | None:
    (number,) = db.execute("SELECT max(id) FROM entrants WHERE name = ?", [name]).fetchone()
    return None if number is None else load(db, number)


def _terms(entrant: Entrant, with_kin: bool) -> dict[str, Any]:
    kin = {"provider": entrant.provider, "family": entrant.family} if with_kin else {}
    return {"model": entrant.model, "system_prompt": entrant.system_prompt, **asdict(entrant.sampling), **kin}


def _as_row(entrant: Entrant) -> dict[str, Any]:
    return asdict(entrant) | {"sampling": json.dumps(asdict(entrant.sampling)), "aliases": json.dumps(entrant.aliases)}
