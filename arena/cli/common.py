"""What several of the commands share."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from arena.battles.pseudonyms import SECRET, signed_in_voter
from arena.errors import SetupError
from arena.store import Store, StoreError
from ranking.cli import reporting

ConfigOption = Annotated[
    Path | None, typer.Option("--config", help="The config file. Default: ./arena.toml, else the built-in one.")
]
VoterArgument = Annotated[
    str, typer.Argument(help="The voter's id, as audits and `arena voters list` give it, or their sign-in name.")
]
NO_REASON = "by a maintainer"


@contextmanager
def opened(database: Path, create: bool = False) -> Iterator[Store]:
    """The database, for the length of a block in which an error becomes one message."""
    with reporting(SetupError, StoreError):
        if not create and not database.exists():
            raise SetupError(f"There is no database at {database} yet. `arena serve` makes one, or pass --db.")
        with closing(Store(database)) as store:
            yield store


def voter_id(store: Store, id_or_name: str) -> str:
    """The id of whoever signs in under this name, if anyone has. Anything else is taken for an id."""
    signed_in = signed_in_voter(store.secret(SECRET), os.fsencode(id_or_name))
    return signed_in if store.voters.is_known(signed_in) else id_or_name
