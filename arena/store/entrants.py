"""The descriptions that the config has given each model."""

import json
from dataclasses import asdict
from typing import Any

from sqlite_utils import Database

from arena.models.entrant import Entrant
from arena.store.rows import first, insert
from serving.toolkit import Sampling


def describe(db: Database, entrant: Entrant) -> None:
    """Adds this description, unless it is the model's latest."""
    before = latest(db, entrant.name)
    row = _as_row(entrant)
    if before is None or _as_row(before) != row:  # as rows, since `row_id` must find this very text
        insert(db, "entrants", row)


def row_id(db: Database, entrant: Entrant) -> int:
    """The row that describes exactly this entrant."""
    row = _as_row(entrant)
    matches = " AND ".join(f"{column} IS :{column}" for column in row)
    return int(first(db, f"SELECT max(id) FROM entrants WHERE {matches}", row))


def load(db: Database, number: int) -> Entrant:
    (row,) = db.query("SELECT * FROM entrants WHERE id = ?", [number])
    return _from_row(row)


def latest(db: Database, name: str) -> Entrant | None:
    number = first(db, "SELECT max(id) FROM entrants WHERE name = ?", [name])
    return None if number is None else load(db, number)


def every_description(db: Database) -> list[Entrant]:
    return [_from_row(row) for row in db.query("SELECT * FROM entrants")]


def _as_row(entrant: Entrant) -> dict[str, Any]:
    return asdict(entrant) | {"sampling": json.dumps(entrant.sampling.fields()), "aliases": json.dumps(entrant.aliases)}


def _from_row(row: dict[str, Any]) -> Entrant:
    values = {column: value for column, value in row.items() if column != "id"}
    values["sampling"] = Sampling.from_fields(json.loads(row["sampling"]))
    values["aliases"] = tuple(json.loads(row["aliases"]))
    values["private"] = bool(row["private"])
    return Entrant(**values)
