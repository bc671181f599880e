"""The schema's history: one numbered SQL file a step. A released file is never edited; a change is a new file."""

from functools import partial
from importlib.resources import files

from sqlite_utils import Database, Migrations


def scripts() -> dict[str, str]:
    """Each migration's name and SQL, in order."""
    found = sorted((path for path in files(__name__).iterdir() if path.name.endswith(".sql")), key=lambda p: p.name)
    return {path.name.removesuffix(".sql"): path.read_text(encoding="utf-8") for path in found}


def migrations() -> Migrations:
    steps = Migrations("arena")
    for version, (name, script) in enumerate(scripts().items(), 1):
        steps(name=name)(partial(_run, script=script, version=version))  # type: ignore[type-var]
    return steps


def _run(db: Database, script: str, version: int) -> None:
    db.executescript(script)
    db.execute(f"PRAGMA user_version = {version}")
