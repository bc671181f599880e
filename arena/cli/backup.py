"""`arena backup`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.common import opened
from arena.errors import SetupError
from ranking.cli import DEFAULT_DATABASE, DatabaseOption
from ranking.toolkit import replacing


def backup(
    file: Annotated[Path, typer.Argument(help="Where to write the copy.")], database: DatabaseOption = DEFAULT_DATABASE
) -> None:
    """Copy the database as it is at one moment, while the arena runs."""
    with opened(database) as store:
        if file.exists():
            raise SetupError(f"{file} already exists, and was left as it is. Name a new file.")
        with replacing(file) as draft:
            store.copy_to(draft)
    typer.echo(f"Copied {database} to {file}.")
