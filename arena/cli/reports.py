"""`arena reports`."""

from typing import Any

from arena.cli.common import opened
from ranking.cli import DEFAULT_DATABASE, DatabaseOption, Format, FormatOption, print_rows

_TEXT_CHARS = 60


def reports(database: DatabaseOption = DEFAULT_DATABASE, form: FormatOption = Format.TABLE) -> None:
    """List the battles that volunteers have reported, and why. JSON and CSV have the whole text, with the answers."""
    with opened(database) as store:
        rows = store.reports.turns()
    if form in {Format.TABLE, Format.MARKDOWN}:
        rows = [_on_one_line(row) for row in rows]
    print_rows(rows, form, "No battle has been reported.")


def _on_one_line(row: dict[str, Any]) -> dict[str, Any]:
    without_answers = {name: value for name, value in row.items() if not name.startswith("answer")}
    return without_answers | {name: _start(row[name]) for name in ("prompt", "reason")}


def _start(text: str) -> str:
    """Cuts by characters, not by words, since Chinese and Japanese have no spaces between theirs."""
    line = " ".join(text.split())
    return line if len(line) <= _TEXT_CHARS else f"{line[: _TEXT_CHARS - 1]}…"
