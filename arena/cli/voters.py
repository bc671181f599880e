"""`arena voters`."""

from typing import Annotated

import typer

from arena.cli.common import NO_REASON, Reason, VoterArgument, database_flag, opened, voter_id
from arena.clock import now
from ranking.cli import DEFAULT_DATABASE, DatabaseOption, Format, FormatOption, new_app, print_rows
from ranking.toolkit import plural

app = new_app("See voters, and set their votes aside.")


@app.command("list")
def list_voters(
    most: Annotated[int, typer.Option(min=1, help="How many to list.")] = 50,
    database: DatabaseOption = DEFAULT_DATABASE,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the excluded voters, and then the busiest."""
    with opened(database) as store:
        print_rows(store.voters.busiest(most), form, "Nobody has voted yet.")


@app.command()
def exclude(voter: VoterArgument, reason: Reason = NO_REASON, database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Leave a voter's past and future votes out of the standings. They are kept."""
    with opened(database) as store:
        votes = store.voters.set_excluded(voter_id(store, voter), excluded=True, reason=reason, now=now())
    typer.echo(f"Excluded {plural(votes, 'vote')}. To undo: arena voters restore {voter}{database_flag(database)}")


@app.command()
def restore(voter: VoterArgument, reason: Reason = NO_REASON, database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Count an excluded voter's votes again."""
    with opened(database) as store:
        votes = store.voters.set_excluded(voter_id(store, voter), excluded=False, reason=reason, now=now())
    typer.echo(f"Restored {plural(votes, 'vote')}.")
