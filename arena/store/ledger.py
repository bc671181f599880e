"""The record of who entered the arena, who was published, and who left."""

import logging
import secrets
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from sqlite_utils import Database

from arena.errors import SetupError
from arena.roster import Entrant
from arena.store import entrants as descriptions
from arena.store.connection import Connection, stamp

_REMOVED = "removed from the config"
_COLOURS = ("amber", "azure", "coral", "hazel", "indigo", "ivory", "jade", "ochre", "russet", "sable", "slate", "teal")
_BIRDS = ("avocet", "curlew", "egret", "finch", "heron", "ibis", "linnet", "petrel", "plover", "swift", "tern", "wren")

_log = logging.getLogger(__name__)


class Ledger:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def preview(self, entrants: Sequence[Entrant], private_cap: int) -> set[str]:
        """Who would compete. Raises what `enrol` would, so that nobody waits for engines only to be refused."""
        with self._connection.reading() as db:
            competing = _competing(db, entrants, private_cap)
        if len(competing) < 2:
            retired = ", ".join(entrant.name for entrant in entrants if entrant.name not in competing)
            raise SetupError(f"A battle needs at least two models, and these are retired: {retired}. Add another.")
        return competing

    def enrol(self, entrants: Sequence[Entrant], private_cap: int, now: datetime) -> None:
        """Records each difference between the config and the ledger as an event."""
        with self._connection.writing() as db:
            competing, known = _competing(db, entrants, private_cap), _status(db)
            for entrant in entrants:
                status = known.get(entrant.name)
                if status is None:
                    db.execute(
                        "INSERT INTO models VALUES (?, ?)",
                        [entrant.name, _new_codename(db) if entrant.private else None],
                    )
                    _record(db, entrant.name, "entered", "added to the config", now)
                elif status["retired"] and entrant.name in competing:
                    _record(db, entrant.name, "entered", "returned to the config", now)
                if not entrant.private and not (status and status["published"]):
                    _record(db, entrant.name, "published", "not private in the config", now)
                elif entrant.private and status and status["published"] and not status["codename"]:
                    _log.warning("%s has been published, and cannot be made private again.", entrant.name)
                descriptions.describe(db, entrant)
            for name, status in known.items():
                if not status["retired"] and name not in competing:
                    _record(db, name, "retired", _REMOVED, now)

    def publish(self, name: str, reason: str, now: datetime) -> str:
        return self._once(name, "published", reason, now)

    def retire(self, name: str, reason: str, now: datetime) -> str:
        return self._once(name, "retired", reason, now)

    def active(self) -> set[str]:
        with self._connection.reading() as db:
            return {name for (name,) in db.execute("SELECT model FROM model_log WHERE retired IS NULL")}

    def unpublished(self) -> set[str]:
        with self._connection.reading() as db:
            return {name for (name,) in db.execute("SELECT model FROM model_log WHERE published IS NULL")}

    def models(self) -> list[dict[str, Any]]:
        state = "iif(retired IS NOT NULL, 'retired', iif(published IS NULL, 'private', 'public')) AS state"
        with self._connection.reading() as db:
            columns = f"model, {state}, provider, family, codename, battles, submitted, published, retired"
            return list(db.query(f"SELECT {columns} FROM model_log ORDER BY submitted, model"))

    def history(self, name: str | None = None) -> list[dict[str, Any]]:
        with self._connection.reading() as db:
            query = "SELECT time, model, event, reason FROM ledger WHERE :model IN (model, '') ORDER BY id"
            return list(db.query(query, {"model": _find(db, name) if name else ""}))

    def _once(self, name: str, event: str, reason: str, now: datetime) -> str:
        with self._connection.writing() as db:
            name = _find(db, name)
            if when := _status(db)[name][event]:
                raise SetupError(f"{name} was already {event} on {when[:10]}.")
            _record(db, name, event, reason, now)
            return name


def codename(db: Database, name: str) -> str | None:
    """What to call a model that is unpublished."""
    rows = db.execute("SELECT codename FROM model_log WHERE model = ? AND published IS NULL", [name]).fetchall()
    return str(rows[0][0]) if rows else None


def _status(db: Database) -> dict[str, dict[str, Any]]:
    last = "SELECT reason FROM ledger WHERE ledger.model = model_log.model AND event = 'retired' ORDER BY id DESC"
    return {
        row["model"]: row
        for row in db.query(f"SELECT model, codename, published, retired, ({last}) AS why FROM model_log")
    }


def _competing(db: Database, entrants: Sequence[Entrant], private_cap: int) -> set[str]:
    """A model that a maintainer retired stays out. One that was only missing from the config comes back."""
    known = _status(db)
    spellings = {name.casefold(): name for name in known}
    competing, private = set(), defaultdict(list)
    for entrant in entrants:
        if (earlier := spellings.get(entrant.name.casefold(), entrant.name)) != entrant.name:
            raise SetupError(f'"{entrant.name}" is on the ledger as "{earlier}". Spell it so, or choose a new name.')
        descriptions.check_terms(db, entrant)
        status = known.get(entrant.name, {})
        if not status.get("retired") or status["why"] == _REMOVED:
            competing.add(entrant.name)
            if entrant.private and not status.get("published"):
                private[str(entrant.provider).casefold()].append(entrant)
    for variants in private.values():
        if len(variants) > private_cap:
            raise SetupError(
                f"{variants[0].provider} would have {len(variants)} private variants at once "
                f"({', '.join(variant.name for variant in variants)}), and the limit is {private_cap}. "
                "Publish, retire or remove some, or raise private_variants under [limits]."
            )
    return competing


def _record(db: Database, name: str, event: str, reason: str, now: datetime) -> None:
    db.execute("INSERT INTO ledger (model, event, reason, time) VALUES (?, ?, ?, ?)", [name, event, reason, stamp(now)])


def _find(db: Database, name: str) -> str:
    known = {row["name"].casefold(): str(row["name"]) for row in db.query("SELECT name FROM models")}
    if name.casefold() not in known:
        close = get_close_matches(name, known.values(), n=1)
        hint = f'Did you mean "{close[0]}"?' if close else "`arena models list` shows those that have."
        raise SetupError(f'No model called "{name}" has entered the arena. {hint}')
    return known[name.casefold()]


def _new_codename(db: Database) -> str:
    """Random, so that it says nothing of the model."""
    while True:
        name = f"{secrets.choice(_COLOURS)}-{secrets.choice(_BIRDS)}-{10 + secrets.randbelow(90)}"
        if not db.execute("SELECT 1 FROM models WHERE ? IN (name, codename)", [name]).fetchall():
            return name
