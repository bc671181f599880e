"""The shapes that an export can take."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import pyarrow as pa

from arena.exchange.batches import with_columns
from arena.exchange.conversations import with_conversations
from arena.exchange.preference import with_pairs
from arena.records import Verdict
from arena.store.log_batches import MESSAGES
from ranking.toolkit import STYLE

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
IMPORTED = _OF_ANY_VERDICT | {
    "stopped_turns": pa.int64(),
    "share_a": pa.float64(),
    "sideless": pa.int64(),
    "network": pa.string(),
    "reason_tags": pa.string(),
}
PLAIN = IMPORTED | dict.fromkeys(("topic", "category_by", "language_by"), pa.string())  # each database has its own
CONVERSATIONS = dict.fromkeys(("conversation_a", "conversation_b"), MESSAGES)
TEXT = dict.fromkeys(("prompt", "response_a", "response_b"), pa.string()) | CONVERSATIONS
VOTE_TEXT = TEXT | {"reason_note": pa.string()}
EXPLANATIONS = dict.fromkeys(("explanation_forward", "explanation_swapped"), pa.string())
FREE_TEXT = VOTE_TEXT | EXPLANATIONS
"""All that a voter or a model wrote."""
JUDGED = _OF_ANY_VERDICT | {"winner_forward": pa.string(), "winner_swapped": pa.string(), "inconsistent": pa.int64()}


def with_times_as_text(columns: dict[str, Any]) -> pa.Schema:
    """The columns as they are stored, and as they stay until a format that has a type for times is written."""
    return pa.schema({name: pa.string() if kind == _TIME else kind for name, kind in columns.items()})


class Layout(StrEnum):
    ARENA = "arena"
    LMARENA = "lmarena"
    PREFERENCE = "preference"


@dataclass(frozen=True)
class Shape:
    """A layout's columns with their types, and how stored rows become its rows."""

    about: str
    columns: dict[str, Any]
    text_columns: dict[str, Any]
    arrange: Callable[[pa.RecordBatch], pa.RecordBatch] = lambda batch: batch
    needs_text: bool = False
    winners: tuple[Verdict, ...] = ()
    """For a layout whose readers know nothing of exclusions or counts: each vote that counts and has one of these
    winners gets a row, and no other does."""
    takes: str = "votes"  # which ones get a row, in words


def _lmarena(batch: pa.RecordBatch) -> pa.RecordBatch:
    if "prompt" in batch.schema.names:
        batch = with_conversations(batch)
    return with_columns(batch, {"id": batch["battle_id"], "judge": batch["voter"], "timestamp": batch["time"]})


VERDICTS = Shape(
    "One row for each battle that a model judged. These are model-labelled, and no person's votes.",
    JUDGED,
    EXPLANATIONS,
)
SHAPES = {
    Layout.ARENA: Shape("One row a vote, including excluded votes with their reasons.", PLAIN, VOTE_TEXT),
    Layout.LMARENA: Shape(
        "LMArena's columns. Excluded votes are left out, since its tools would count them.",
        dict.fromkeys(("id", "model_a", "model_b", "winner", "judge", "language", "category"), pa.string())
        | {"turn": pa.int64(), "timestamp": _TIME, "question_id": pa.string(), "category_by": pa.string()},
        CONVERSATIONS,
        arrange=_lmarena,
        winners=tuple(Verdict),
        takes="votes that count",
    ),
    Layout.PREFERENCE: Shape(
        "One row for each counted vote with a winner and two answers to one prompt, as lists of messages. The prompt "
        "is what the two conversations share, and chosen and rejected are how each went on.",
        dict.fromkeys(("prompt", "chosen", "rejected"), MESSAGES)
        | dict.fromkeys(("chosen_model", "rejected_model", "battle_id", "category"), pa.string()),
        dict.fromkeys(("chosen_conversation", "rejected_conversation"), MESSAGES),
        arrange=with_pairs,
        needs_text=True,
        winners=(Verdict.A, Verdict.B),
        takes="votes that count, have a winner, and have the text of two answers to one prompt",
    ),
}
