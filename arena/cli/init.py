"""`arena init`."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from arena.config import LOCAL_CONFIG
from arena.errors import SetupError
from ranking.cli import reporting


def init(path: Annotated[Path, typer.Option("--config", help="Where to write it.")] = LOCAL_CONFIG) -> None:
    """Write a commented config to start from."""
    with reporting(SetupError):
        try:
            with path.open("xb") as file:
                file.write((files("arena.cli") / "template.toml").read_bytes())
        except FileExistsError as error:
            raise SetupError(f"{path} already exists, and was left as it is. Name another with --config.") from error
        except OSError as error:
            raise SetupError(f"Cannot write {path}: {error.strerror}.") from error
    command = "arena serve" if path == LOCAL_CONFIG else f"arena serve --config {path}"
    typer.echo(f"Wrote {path}. Add your models to it, then run: {command}")
