"""`arena voters` and `arena reports`."""

from datetime import UTC, datetime
from textwrap import shorten
from typing import Annotated

import typer

from arena.cli.upkeep import opened, print_rows
from ranking.cli import DEFAULT_DATABASE, DatabaseOption, FormatOption, new_app
from ranking.report.text import Format
from ranking.wording import plural

Voter = Annotated[str, typer.Argument(help="The voter's id, as audits and `arena voters list` give it.")]
Reason = Annotated[str, typer.Option(help="Why, for the record.")]

voters = new_app()
voters.info.help = "See voters, and set their votes aside."
voters.info.no_args_is_help = True


@voters.command("list")
def list_voters(
    most: Annotated[int, typer.Option(min=1, help="How many to list.")] = 50,
    database: DatabaseOption = DEFAULT_DATABASE,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the excluded voters, and then the busiest."""
    with opened(database) as store:
        print_rows(store.moderation.voters(most), form, "Nobody has voted yet.")


@voters.command()
def exclude(voter: Voter, reason: Reason = "by a maintainer", database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Leave a voter's past and future votes out of the standings. They are kept."""
    with opened(database) as store:
        votes = store.moderation.set_excluded(voter, True, reason, datetime.now(UTC))
    typer.echo(f"Excluded {plural(votes, 'vote')}. To undo: arena voters restore {voter}")


@voters.command()
def restore(voter: Voter, reason: Reason = "by a maintainer", database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Count an excluded voter's votes again."""
    with opened(database) as store:
        votes = store.moderation.set_excluded(voter, False, reason, datetime.now(UTC))
    typer.echo(f"Restored {plural(votes, 'vote')}.")


def reports(database: DatabaseOption = DEFAULT_DATABASE, form: FormatOption = Format.TABLE) -> None:
    """List the battles that volunteers have reported. JSON and CSV have the answers too."""
    with opened(database) as store:
        rows = store.moderation.reports()
    if form in {Format.TABLE, Format.MARKDOWN}:
        rows = [
            {k: v for k, v in row.items() if "answer" not in k} | {"prompt": shorten(row["prompt"], 60)} for row in rows
        ]
    print_rows(rows, form, "No battle has been reported.")
