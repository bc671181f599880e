"""`arena models`: the ledger."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from arena.cli.upkeep import opened, print_rows
from ranking.cli import DEFAULT_DATABASE, DatabaseOption, FormatOption, new_app
from ranking.report.text import Format

Name = Annotated[str, typer.Argument(help="The model's name in the config.")]
Reason = Annotated[str, typer.Option(help="Why, for the ledger.")]

app = new_app()
app.info.help = "See and change who is in the arena."
app.info.no_args_is_help = True


@app.command("list")
def list_models(database: DatabaseOption = DEFAULT_DATABASE, form: FormatOption = Format.TABLE) -> None:
    """List every model that has entered."""
    with opened(database) as store:
        print_rows(store.ledger.models(), form, "No model has entered yet.")


@app.command()
def publish(name: Name, reason: Reason = "by a maintainer", database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Put a private model on the board under its name, and disclose its siblings' scores. This cannot be undone."""
    with opened(database) as store:
        name = store.ledger.publish(name, reason, datetime.now(UTC))
    typer.echo(f"Published {name}. The board now shows its corrected score, and its siblings' scores under codenames.")


@app.command()
def retire(name: Name, reason: Reason = "by a maintainer", database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Take a model out of the draw for good. Its votes still count."""
    with opened(database) as store:
        name = store.ledger.retire(name, reason, datetime.now(UTC))
    typer.echo(f"Retired {name}. It is out of the draw, and its votes still count.")


@app.command()
def history(
    name: Annotated[str | None, typer.Argument(help="Only this model.")] = None,
    database: DatabaseOption = DEFAULT_DATABASE,
    form: FormatOption = Format.TABLE,
) -> None:
    """Print the ledger, oldest event first."""
    with opened(database) as store:
        print_rows(store.ledger.history(name), form, "The ledger is empty.")
