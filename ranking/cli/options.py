"""The arguments and flags that several commands take, and the vote log that they name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import Field
from pathlib import Path
from typing import Annotated, Any

import typer

from ranking.board.settings import flag
from ranking.cli.console import progress
from ranking.errors import InputError
from ranking.logs.request import request_for
from ranking.logs.tables.table import UTF8
from ranking.logs.votelog import VoteLog, read
from ranking.report.text import Format

DEFAULT_DATABASE = Path("data/arena.db")

VotesArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[VOTES]...",
        help="Vote logs: CSV, TSV, JSON, JSON Lines, Parquet, .xlsx or an arena's database. Default: the database.",
        show_default=False,
    ),
]
DatabaseOption = Annotated[Path, typer.Option("--db", envvar="ARENA_DB", help="The arena's database.")]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="OURS=THEIRS", help="The file's own name for a column. Can be repeated."),
]
WinnerOption = Annotated[
    list[str] | None,
    typer.Option(
        "--winner", metavar="OURS=THEIRS", help="The log's own code for an outcome, as in model_a=1. Can be repeated."
    ),
]
EncodingOption = Annotated[str, typer.Option("--encoding", metavar="NAME", help="Of the text files, such as cp1252.")]
ModelsOption = Annotated[
    Path | None, typer.Option("--models", help="The model table. Default: that of an arena's database.")
]
JudgeNameOption = Annotated[str | None, typer.Option(help="Which judge, if the verdicts are by several.")]
SkipInvalidOption = Annotated[
    bool, typer.Option("--skip-invalid", help="Leave out and count rows that cannot be read, instead of stopping.")
]


def as_flag(setting: Field[Any]) -> Any:
    """The annotation that makes a flag of one of the `Settings`. One that has no default or choices is text."""
    kind = setting.metadata["choices"] or (str if setting.default is None else type(setting.default))
    option = typer.Option(flag(setting.name), help=setting.metadata["about"], metavar=setting.metadata["metavar"])
    return Annotated[kind, option]


def open_log(
    paths: list[Path] | None,
    database: Path,
    columns: list[str] | None,
    skip_invalid: bool,
    optional: Iterable[str],
    winners: list[str] | None = None,
    encoding: str = UTF8,
) -> VoteLog:
    """Reads the logs at `paths`, or else the database, with the `optional` columns."""
    if not paths and not database.exists():
        raise InputError(
            f"There is no database at {database} yet. Start the arena with `arena serve` and vote, or name a vote log."
        )
    codes = defaultdict(list)
    for ours, theirs in _pairs("--winner", winners, example="model_a=1"):
        codes[ours].append(theirs)
    request = request_for(paths or [database], column_names(columns), skip_invalid, optional, codes, encoding)
    with progress("Reading"):
        return read(request)


def column_names(columns: list[str] | None) -> dict[str, str]:
    """What `--column` gave: our name for each column, and the file's own."""
    return dict(_pairs("--column", columns, example="model_a=first"))


def _pairs(flag: str, values: list[str] | None, example: str) -> Iterator[tuple[str, str]]:
    for value in values or []:
        ours, equals, theirs = value.partition("=")
        if not equals:
            raise InputError(f'{flag} takes our name and the file\'s, such as {example}, not "{value}".')
        yield ours, theirs
