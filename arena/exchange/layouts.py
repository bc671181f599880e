"""The shapes that an export can take."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import pyarrow as pa

from ranking.toolkit import STYLE

Row = dict[str, Any]

_MESSAGES = pa.list_(pa.struct({"role": pa.string(), "content": pa.string()}))
_TIME = pa.timestamp("ms", "UTC")
_OF_ANY_VERDICT = {
    **dict.fromkeys(("model_a", "model_b", "winner"), pa.string()),
    "count": pa.int64(),
    **dict.fromkeys(("battle_id", "question_id", "voter"), pa.string()),
    "turn": pa.int64(),
    "time": _TIME,
    **dict.fromkeys(STYLE, pa.int64()),
    **dict.fromkeys(("category", "language", "source"), pa.string()),
    **dict.fromkeys(("seconds_to_vote", "draw_probability"), pa.float64()),
    "excluded": pa.string(),
}
PLAIN = _OF_ANY_VERDICT | {"stopped_turns": pa.int64()}
CONVERSATIONS = dict.fromkeys(("conversation_a", "conversation_b"), _MESSAGES)
TEXT = dict.fromkeys(("prompt", "response_a", "response_b"), pa.string()) | CONVERSATIONS
JUDGED = _OF_ANY_VERDICT | {"winner_forward": pa.string(), "winner_swapped": pa.string(), "inconsistent": pa.int64()}


class Layout(StrEnum):
    ARENA = "arena"
    LMARENA = "lmarena"
    PREFERENCE = "preference"


@dataclass(frozen=True)
class Shape:
    """A layout's columns with their types, and how a stored row becomes its rows."""

    about: str
    columns: dict[str, Any]
    text_columns: dict[str, Any]
    rows: Callable[[Row], Iterable[Row]]


def _lmarena(row: Row) -> list[Row]:
    """One row for each vote that counts, since its readers know nothing of exclusions or counts."""
    if row["excluded"] or not row["winner"]:
        return []
    return [row | {"id": row["battle_id"], "judge": row["voter"], "timestamp": row["time"]}] * int(row["count"])


def _preference(row: Row) -> list[Row]:
    """The winning and losing answers of a vote that counts and has them."""
    if row["excluded"] or row["winner"] not in {"model_a", "model_b"} or row["response_a"] is None:
        return []
    won, lost = ("a", "b") if row["winner"] == "model_a" else ("b", "a")
    pair = {}
    for name, side in (("chosen", won), ("rejected", lost)):
        pair[name] = row[f"response_{side}"]
        pair[f"{name}_model"] = row[f"model_{side}"]
        pair[f"{name}_conversation"] = row[f"conversation_{side}"]
    return [row | pair]


VERDICTS = Shape(
    "One row for each battle that a model judged. These are model-labelled, and no person's votes.",
    JUDGED,
    {},
    lambda row: [row],
)
SHAPES = {
    Layout.ARENA: Shape("One row a vote, including excluded votes with their reasons.", PLAIN, TEXT, lambda row: [row]),
    Layout.LMARENA: Shape(
        "LMArena's columns. Excluded votes are left out, since its tools would count them.",
        dict.fromkeys(("id", "model_a", "model_b", "winner", "judge", "language", "category"), pa.string())
        | {"turn": pa.int64(), "timestamp": _TIME},
        CONVERSATIONS,
        _lmarena,
    ),
    Layout.PREFERENCE: Shape(
        "One row for each counted vote with a winner. Several turns are joined by blank lines; the "
        "conversations keep them apart.",
        dict.fromkeys(
            ("prompt", "chosen", "rejected", "chosen_model", "rejected_model", "battle_id", "category"), pa.string()
        ),
        dict.fromkeys(("chosen_conversation", "rejected_conversation"), _MESSAGES),
        _preference,
    ),
}
