"""What the commands share: their common options, progress, and how bad input is reported."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ranking.errors import InputError
from ranking.logs.votelog import VoteLog, read, request_for
from ranking.report.escaping import for_terminal
from ranking.report.text import Format

VotesArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[VOTES]...",
        help="Vote logs: CSV, TSV, JSON, JSON Lines, Parquet or an arena's database. Default: the database.",
        show_default=False,
    ),
]
DatabaseOption = Annotated[Path, typer.Option("--db", envvar="ARENA_DB", help="The arena's database.")]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="OURS=THEIRS", help="The log's own name for a column. Can be repeated."),
]
ModelsOption = Annotated[
    Path | None, typer.Option("--models", help="The model table. Default: that of an arena's database.")
]
JudgeNameOption = Annotated[str | None, typer.Option(help="Which judge, if the verdicts are by several.")]
SkipInvalidOption = Annotated[
    bool, typer.Option("--skip-invalid", help="Leave out and count rows that cannot be read, instead of stopping.")
]

DEFAULT_DATABASE = Path("data/arena.db")


def new_app() -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


@contextmanager
def reporting(*errors: type[Exception]) -> Iterator[None]:
    """Turns bad input into one message and exit status 2."""
    expected: tuple[type[Exception], ...] = (InputError, *errors)
    try:
        yield
    except expected as error:
        typer.echo("Error: " + "\n".join(map(for_terminal, str(error).split("\n"))), err=True)
        raise typer.Exit(2) from error


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        typer.echo(f"Warning: {for_terminal(warning)}", err=True)


def open_log(
    paths: list[Path] | None, database: Path, columns: list[str] | None, skip_invalid: bool, optional: Iterable[str]
) -> VoteLog:
    if not paths and not database.exists():
        raise InputError(
            f"There is no database at {database} yet. Start the arena with `arena serve` and vote, or name a vote log."
        )
    if malformed := [pair for pair in columns or [] if "=" not in pair]:
        raise InputError(f'--column takes our name and the log\'s, such as model_a=first, not "{malformed[0]}".')
    names = dict(pair.split("=", 1) for pair in columns or [])
    with progress("Reading"):
        return read(request_for(paths or [database], names, skip_invalid, optional))


@contextmanager
def progress(task: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """A bar on standard error, if that is a terminal. Yields the function that advances it."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield lambda _: None
        return
    from rich.console import Console  # slow to import
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        handle = bar.add_task(task, total=total)
        yield lambda done: bar.advance(handle, done)
