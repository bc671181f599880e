"""What the commands that work on an existing database share."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import typer

from arena.errors import SetupError
from arena.store import Store, StoreError
from ranking.cli import reporting
from ranking.report.text import Format, as_csv, grid


@contextmanager
def opened(database: Path, create: bool = False) -> Iterator[Store]:
    with reporting(SetupError, StoreError):
        if not create and not database.exists():
            raise SetupError(f"There is no database at {database} yet. `arena serve` makes one, or pass --db.")
        with closing(Store(database)) as store:
            yield store


def print_rows(rows: Sequence[Mapping[str, Any]], form: Format, if_none: str) -> None:
    if form is Format.JSON:
        typer.echo(json.dumps(rows, indent=2))
    elif not rows:
        typer.echo(if_none, err=True)
    elif form is Format.CSV:
        typer.echo(as_csv(rows))
    else:
        columns = {name.capitalize(): ["" if row[name] is None else str(row[name]) for row in rows] for name in rows[0]}
        typer.echo(
            grid(columns, form, left={name.capitalize() for name, v in rows[0].items() if not isinstance(v, int)})
        )
