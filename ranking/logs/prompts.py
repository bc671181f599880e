"""A file of prompts: text with one a line, or a table."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ranking.errors import InputError
from ranking.logs.rows import without_filler
from ranking.logs.tables.files import check_encoding, read_lines, read_table
from ranking.logs.tables.table import UTF8, MissingColumnError, Query, key, listed_keys
from ranking.logs.text import turn_list, turns_of
from ranking.logs.values import Column, label, nested

# Where each column can come from, best first.
_ORIGINS = {
    "prompt": ("prompt", "turns", "messages", "conversation", "conversations", "instruction", "question"),
    "question_id": ("question_id", "uid"),
    "category": ("category",),
    "checklist": ("checklist",),
}


@dataclass(frozen=True)
class Prompt:
    text: str
    question_id: str | None = None
    category: str | None = None
    checklist: tuple[str, ...] = ()  # points that a good answer meets
    follow_ups: tuple[str, ...] = ()  # what the user says in later turns


def read_prompts(path: Path, columns: Mapping[str, str] | None = None, encoding: str = UTF8) -> list[Prompt]:
    """Reads a .txt file, or a table whose prompts are text, turns or messages. Blank prompts are left out.

    `columns` maps our names to the table's own.
    """
    check_encoding(encoding)
    names = {key(ours): key(theirs) for ours, theirs in (columns or {}).items()}
    unknown = set(names) - set(_ORIGINS)
    if unknown:
        raise InputError(f'For prompts, --column cannot name "{min(unknown)}". It can name: {", ".join(_ORIGINS)}.')
    if path.suffix.lower() == ".txt":
        prompts = [Prompt(label(line)) for line in read_lines(path, encoding)]
    else:
        prompts = _from_table(path, names, encoding)
    return [prompt for prompt in prompts if prompt.text]


def _from_table(path: Path, names: Mapping[str, str], encoding: str) -> list[Prompt]:
    table = read_table(path, Query(partial(_choose, names), encoding))
    own_keys = _own_keys(names, table.headings)
    frame = without_filler(table.whole(), header=list(table.frame.columns))
    rows = [{ours: row[own] for ours, own in own_keys.items()} for row in frame.to_dict("records")]
    return [
        Prompt(
            text=label(turns[0]) if turns else "",
            question_id=label(row.get("question_id")) or None,
            category=label(row.get("category")) or None,
            checklist=tuple(point for point in turn_list(row.get("checklist")) if point.strip()),
            follow_ups=tuple(turns[1:]),
        )
        for row, turns in zip(rows, _users_turns(frame[own_keys["prompt"]]), strict=True)
    ]


def _users_turns(column: Column) -> list[list[str]]:
    """What the user says in each cell. Text that looks like a list is taken for one if the whole column is such."""
    holds_lists = all(isinstance(nested(cell), list) for cell in column if label(cell))
    return [[cell] if isinstance(cell, str) and not holds_lists else turns_of("user", cell) for cell in column]


def _choose(names: Mapping[str, str], keys: Collection[str]) -> list[str]:
    for theirs in filter(None, names.values()):
        if theirs not in keys:
            raise MissingColumnError(f'there is no column "{theirs}" among: {listed_keys(keys)}.')
    own_keys = _own_keys(names, keys)
    if "prompt" not in own_keys:
        raise MissingColumnError(
            f"there is no prompt column among: {listed_keys(keys)}. Name it with --column prompt=NAME, or for one "
            "prompt a line, end the file's name in .txt."
        )
    return list(dict.fromkeys(own_keys.values()))


def _own_keys(names: Mapping[str, str], keys: Collection[str]) -> dict[str, str]:
    """The table's key for each of our columns that it has."""
    found = {}
    for ours, origins in _ORIGINS.items():
        present = [own for own in ([names[ours]] if ours in names else origins) if own in keys]
        if present:
            found[ours] = present[0]
    return found
