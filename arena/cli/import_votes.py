"""`arena import`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from arena.cli.common import opened
from arena.errors import SetupError
from arena.exchange.importing import OPTIONAL_COLUMNS, to_import
from ranking import VoteLog
from ranking.cli import DEFAULT_DATABASE, ColumnOption, DatabaseOption, SkipInvalidOption, open_log, reporting, warn
from ranking.toolkit import plural


def import_votes(
    file: Annotated[Path, Argument(help="Any vote log that `ranking` reads.")],
    source: Annotated[str, Option(help="A name for where the votes are from.")],
    columns: ColumnOption = None,
    skip_invalid: SkipInvalidOption = False,
    database: DatabaseOption = DEFAULT_DATABASE,
) -> None:
    """Add another log's votes: all of them or none, and never the same ones twice."""
    source = source.strip().casefold()
    with reporting(SetupError):
        if source in {"", "arena"} or not source.isprintable():
            raise SetupError('--source needs a name, other than "arena", which marks this arena\'s own votes.')
        if file.resolve() == database.resolve():
            raise SetupError("A database cannot be imported into itself.")
        log = open_log([file], database, columns, skip_invalid, OPTIONAL_COLUMNS)
        _check_keeps_its_label(log, file, source)
        votes = to_import(log, source)
        if not votes.size:
            raise SetupError(f"{file} has no votes to import.")
    with opened(database, create=True) as store:
        added = store.logs.add(source, votes.columns, votes.rows)

    warn(log.warnings)
    if invalid := log.table["count"][log.table["excluded"] == "invalid"].sum():
        warn([f"Left out {plural(invalid, 'invalid vote')}."])
    already = f"; {votes.size - added:,} were there already" if added < votes.size else ""
    typer.echo(f"Imported {plural(added, 'row')} as {source}{already}.")


def _check_keeps_its_label(log: VoteLog, file: Path, source: str) -> None:
    """Votes that no person cast must not pass for people's."""
    labels = set(log.table["source"].unique()) if "source" in log.table else set()
    if "model-labelled" in labels:
        raise SetupError(f"{file} holds a judge's verdicts, which must not enter the human standings.")
    if "simulated" in labels and source != "simulated":
        raise SetupError(f"{file} holds simulated votes, which must stay labelled so. Pass --source simulated.")
