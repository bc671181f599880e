"""The descriptions that the config has given each model."""

import json
from dataclasses import asdict
from typing import Any

from sqlite_utils import Database

from arena.errors import SetupError
from arena.roster import Entrant
from serving.toolkit import SAMPLING_FIELDS, Sampling


def describe(db: Database, entrant: Entrant) -> None:
    latest, row = _latest(db, entrant.name), _as_row(entrant)
    if latest is None or _as_row(latest) != row:  # as rows, since `row_id` must find this very text
        db.table("entrants").insert(row)


def row_id(db: Database, entrant: Entrant) -> int:
    """The row that describes exactly this entrant."""
    row = _as_row(entrant)
    matches = " AND ".join(f"{column} IS :{column}" for column in row)
    return int(db.execute(f"SELECT max(id) FROM entrants WHERE {matches}", row).fetchone()[0])


def load(db: Database, number: int) -> Entrant:
    (row,) = db.query("SELECT * FROM entrants WHERE id = ?", [number])
    del row["id"]
    row.update(sampling=Sampling.from_fields(json.loads(row["sampling"])))
    row.update(aliases=tuple(json.loads(row["aliases"])), private=bool(row["private"]))
    return Entrant(**row)


def check_terms(db: Database, entrant: Entrant) -> None:
    """Votes won by one model must not be credited to another, nor a private variant moved out of its family."""
    before = _latest(db, entrant.name) or entrant
    old, new = _terms(before, before.private), _terms(entrant, before.private)
    changes = [
        f"{key} was {json.dumps(old[key], ensure_ascii=False) if key in old else 'not sent'}"
        for key in old | new
        if old.get(key) != new.get(key)
    ]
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
    sent = entrant.sampling.fields()
    # OpenRouter, for one, takes a field called `provider`.
    settings = {name if name in SAMPLING_FIELDS else f"extra_body.{name}": value for name, value in sent.items()}
    return {"model": entrant.model, "system_prompt": entrant.system_prompt, **settings, **kin}


def _as_row(entrant: Entrant) -> dict[str, Any]:
    return asdict(entrant) | {"sampling": json.dumps(entrant.sampling.fields()), "aliases": json.dumps(entrant.aliases)}
