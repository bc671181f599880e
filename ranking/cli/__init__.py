"""What every command shares, `arena`'s included: common options, progress, and how bad input is reported."""

from ranking.cli.console import new_app, print_rows, progress, reporting, warn
from ranking.cli.options import (
    DEFAULT_DATABASE,
    ColumnOption,
    DatabaseOption,
    FormatOption,
    JudgeNameOption,
    ModelsOption,
    SkipInvalidOption,
    VotesArgument,
    as_flag,
    open_log,
)
from ranking.report.text import Format

__all__ = [
    "DEFAULT_DATABASE",
    "ColumnOption",
    "DatabaseOption",
    "Format",
    "FormatOption",
    "JudgeNameOption",
    "ModelsOption",
    "SkipInvalidOption",
    "VotesArgument",
    "as_flag",
    "new_app",
    "open_log",
    "print_rows",
    "progress",
    "reporting",
    "warn",
]
