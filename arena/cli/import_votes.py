"""`arena import`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from arena.cli.common import opened
from arena.cli.imports import say_waiting, source_name
from arena.clock import now
from arena.errors import SetupError
from arena.exchange.importing import Job, Mode, Outcome, check_file, import_file
from ranking.cli import (
    DEFAULT_DATABASE,
    UTF8,
    ColumnOption,
    DatabaseOption,
    EncodingOption,
    SkipInvalidOption,
    WinnerOption,
    open_log,
    progress,
    reporting,
    say,
    warn,
)
from ranking.toolkit import plural


def import_votes(
    file: Annotated[Path, Argument(help="Any vote log that `ranking` reads.")],
    source: Annotated[str, Option(help="A name for where the votes are from.")],
    replace: Annotated[
        bool, Option("--replace", help="Put the file in place of all that this source brought before.")
    ] = False,
    append: Annotated[
        bool, Option("--append", help="Add its new rows even if it looks like a changed version of an earlier import.")
    ] = False,
    columns: ColumnOption = None,
    winners: WinnerOption = None,
    encoding: EncodingOption = UTF8,
    skip_invalid: SkipInvalidOption = False,
    database: DatabaseOption = DEFAULT_DATABASE,
) -> None:
    """Add another log's votes: all of them or none, and never the same ones twice."""
    with reporting(SetupError):
        source = source_name(source)
        mode = _mode(replace, append)
        if file.resolve() == database.resolve():
            raise SetupError("A database cannot be imported into itself.")
        log = open_log([file], database, columns, skip_invalid, ["source"], winners, encoding)
        job = Job(file, log, source, mode)
        check_file(job)
    with (
        opened(database, create=True) as store,
        store.imports.editing(say_waiting) as editor,
        progress("Importing", total=len(log.table)) as advance,
    ):
        was_labelled = store.labels.has_any()
        outcome = import_file(job, editor, now(), advance)
    say(outcome.reading)
    warn(_warnings(job, outcome))
    typer.echo(_summary(job, outcome))
    if was_labelled and outcome.added:
        say(["These rows have only the file's own labels until `arena label` runs again."])


def _mode(replace: bool, append: bool) -> Mode:
    if replace and append:
        raise SetupError("--replace drops the source's earlier rows, and --append keeps them. Pass only one.")
    if replace:
        return Mode.REPLACE
    return Mode.APPEND if append else Mode.CHECK


def _warnings(job: Job, outcome: Outcome) -> list[str]:
    warnings = list(outcome.warnings)
    if outcome.of_erased:
        warnings.append(f"Left out {plural(outcome.of_erased, 'row')} of voters who have been erased.")
    if outcome.gone:
        warnings.append(
            f"The database keeps {plural(outcome.gone, 'row')} that {job.file} no longer has. "
            "To keep only what the file has now, pass --replace."
        )
    if outcome.ruled_out:
        warnings.append(
            f"{plural(outcome.ruled_out, 'replaced row')} had been excluded by a ruling, which does not pass to the "
            "new rows. `arena rings list` shows what is flagged now."
        )
    if job.mode is Mode.APPEND and outcome.known:
        warnings.append(
            f"Passed over {plural(outcome.known, 'row')} equal to earlier ones of {job.source}. If they are other "
            "people's votes on the same battles, the standings now lack those that agree. In that case, take back any "
            "rows that this added with `arena imports remove`, and give the file its own --source or a voter column."
        )
    if job.mode is Mode.REPLACE and not outcome.replaced:
        warnings.append(f"{job.source} had no rows to replace. `arena imports list` shows the sources.")
    return warnings


def _summary(job: Job, outcome: Outcome) -> str:
    summary = f"Imported {plural(outcome.added, 'row')} as {job.source}"
    if outcome.replaced:
        return f"{summary}, in place of {outcome.replaced:,}."
    if outcome.known:
        return f"{summary}; {outcome.known:,} were there already."
    return f"{summary}."
