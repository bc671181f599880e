"""The schema's history: one numbered SQL file a step. A released file is never edited; a change is a new file."""

from functools import partial
from importlib.resources import files
from typing import Any

from sqlite_utils import Database, Migrations

from arena.store.row_keys import row_key

_ANY_NUMBER = -1  # of arguments


def scripts() -> dict[str, str]:
    """Each migration's name and SQL, in order."""
    paths = [path for path in files(__name__).iterdir() if path.name.endswith(".sql")]
    paths.sort(key=lambda path: path.name)
    return {path.name.removesuffix(".sql"): path.read_text(encoding="utf-8") for path in paths}


def migrations() -> Migrations:
    steps = Migrations("arena")
    for version, (name, script) in enumerate(scripts().items(), 1):
        steps(name=name)(partial(_run, script=script, version=version))  # type: ignore[type-var]
    return steps


def _run(db: Database, script: str, version: int) -> None:
    db.conn.create_function("row_key", _ANY_NUMBER, _row_key, deterministic=True)
    db.executescript(script)
    db.execute(f"PRAGMA user_version = {version}")


def _row_key(*columns_and_values: Any) -> int:
    return row_key(zip(columns_and_values[::2], columns_and_values[1::2], strict=True))
