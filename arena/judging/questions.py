"""Reads a maintainer's own prompts."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from arena.battle import storable
from arena.errors import SetupError
from arena.judging.cases import digest
from ranking.logs.files import read_lines, read_table
from ranking.logs.table import MissingColumnError
from ranking.logs.text import turn_list
from ranking.logs.values import label

_COLUMNS = ("prompt", "question_id", "category", "checklist")


@dataclass(frozen=True)
class Question:
    prompt: str
    question_id: str
    category: str | None = None
    checklist: str = ""


def read_questions(path: Path) -> list[Question]:
    """From a .txt file, one a line, or a table with a `prompt` column."""

    def choose(keys: Collection[str]) -> list[str]:
        if "prompt" not in keys:
            raise MissingColumnError("there is no prompt column. For one prompt a line, end the file's name in .txt.")
        return [name for name in _COLUMNS if name in keys]

    if path.suffix.lower() == ".txt":
        rows = [{"prompt": line} for line in read_lines(path)]
    else:
        rows = [
            {str(k): v for k, v in row.items()}
            for row in read_table(path, choose, _COLUMNS, "vote_log").whole().to_dict("records")
        ]
    questions = {
        prompt: Question(
            prompt,
            label(row.get("question_id")) or digest(prompt)[:12],
            label(row.get("category")) or None,
            "\n".join(f"- {point}" for point in turn_list(row.get("checklist")) if point.strip()),
        )
        for row in rows
        if (prompt := storable(label(row["prompt"])))
    }
    if not questions:
        raise SetupError(f"{path} holds no prompts.")
    return list(questions.values())
