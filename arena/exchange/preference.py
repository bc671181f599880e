"""Turns a battle with a winner into a preference pair, in the conversational format of TRL's trainers."""

from itertools import takewhile

import pyarrow as pa

from arena.exchange.batches import Row, with_columns
from arena.exchange.conversations import with_conversations
from arena.records import Verdict
from arena.store.log_batches import MESSAGES

Message = dict[str, str]

_PAIR = pa.struct(
    dict.fromkeys(("prompt", "chosen", "rejected", "chosen_conversation", "rejected_conversation"), MESSAGES)
    | dict.fromkeys(("chosen_model", "rejected_model"), pa.string())
)
_NEEDED = ["winner", "turn", "model_a", "model_b", "conversation_a", "conversation_b"]


def with_pairs(batch: pa.RecordBatch) -> pa.RecordBatch:
    """The battles that make a pair, with its columns. Each must have a winner."""
    rows = with_conversations(batch).select(_NEEDED).to_pylist()
    pairs = pa.array(map(_pair, rows), _PAIR)
    columns = {field.name: pairs.field(field.name) for field in _PAIR}
    return with_columns(batch, columns).filter(pairs.is_valid())


def _pair(row: Row) -> Row | None:
    """None unless the row has two answers to one prompt."""
    won, lost = ("a", "b") if row["winner"] == Verdict.A else ("b", "a")
    winning = row[f"conversation_{won}"] or []
    losing = row[f"conversation_{lost}"] or []
    chosen = _compared(winning, losing, row["turn"])
    rejected = _compared(losing, winning, row["turn"])
    shared = _prompt_length(chosen, rejected)
    if not shared:
        return None
    return {
        "prompt": chosen[:shared],
        "chosen": chosen[shared:],
        "rejected": rejected[shared:],
        "chosen_model": row[f"model_{won}"],
        "rejected_model": row[f"model_{lost}"],
        "chosen_conversation": winning,
        "rejected_conversation": losing,
    }


def _compared(own: list[Message], other: list[Message], turns: int | None) -> list[Message]:
    """What the vote was on: the messages up to the last answer of the turns that it covers.

    A system message that only this side had is left out. It is part of the model, as it is in the arena's own battles.
    """
    messages = [message for message in own if message["role"] != "system" or message in other]
    questions = [position for position, message in enumerate(messages) if message["role"] == "user"]
    if turns and 0 < turns < len(questions):
        messages = messages[: questions[turns]]
    while messages and messages[-1]["role"] != "assistant":
        messages.pop()
    return messages


def _prompt_length(chosen: list[Message], rejected: list[Message]) -> int:
    """How many messages the two share, up to the last of them that is the user's. 0 if they share none of those."""
    shared = takewhile(lambda both: both[0] == both[1], zip(chosen, rejected, strict=False))
    return max((length for length, (message, _) in enumerate(shared, 1) if message["role"] == "user"), default=0)
