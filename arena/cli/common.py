"""What several of the commands share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from arena.errors import SetupError
from arena.store import Store, StoreError
from ranking.cli import reporting

ConfigOption = Annotated[
    Path | None, typer.Option("--config", help="The config file. Default: ./arena.toml, else the built-in one.")
]
VoterArgument = Annotated[str, typer.Argument(help="The voter's id, as audits and `arena voters list` give it.")]
NO_REASON = "by a maintainer"


@contextmanager
def opened(database: Path, create: bool = False) -> Iterator[Store]:
    """The database, for the length of a block in which an error becomes one message."""
    with reporting(SetupError, StoreError):
        if not create and not database.exists():
            raise SetupError(f"There is no database at {database} yet. `arena serve` makes one, or pass --db.")
        with closing(Store(database)) as store:
            yield store
