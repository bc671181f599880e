"""A file of prompts: text with one a line, or a table."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ranking.logs.files import read_lines, read_table
from ranking.logs.table import MissingColumnError
from ranking.logs.text import turn_list
from ranking.logs.values import label

_COLUMNS = ("prompt", "question_id", "category", "checklist")


@dataclass(frozen=True)
class Prompt:
    text: str
    question_id: str | None = None
    category: str | None = None
    checklist: tuple[str, ...] = ()  # points that a good answer meets


def read_prompts(path: Path) -> list[Prompt]:
    """Reads a .txt file, or a table with a `prompt` column. Blank prompts are left out."""
    if path.suffix.lower() == ".txt":
        prompts = [Prompt(label(line)) for line in read_lines(path)]
    else:
        table = read_table(path, _choose, _COLUMNS, "vote_log").whole()
        prompts = [
            Prompt(
                text=label(row["prompt"]),
                question_id=label(row.get("question_id")) or None,
                category=label(row.get("category")) or None,
                checklist=tuple(point for point in turn_list(row.get("checklist")) if point.strip()),
            )
            for row in table.to_dict("records")
        ]
    return [prompt for prompt in prompts if prompt.text]


def _choose(keys: Collection[str]) -> list[str]:
    if "prompt" not in keys:
        raise MissingColumnError("there is no prompt column. For one prompt a line, end the file's name in .txt.")
    return [name for name in _COLUMNS if name in keys]
