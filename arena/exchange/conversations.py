"""Gives conversations to the imported votes that came with only a prompt and two responses."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arena.exchange.batches import with_columns
from arena.store.log_batches import RESPONSES, exchanges


def with_conversations(batch: pa.RecordBatch) -> pa.RecordBatch:
    """The batch with one turn, of the prompt and the response, on each side that has no message from the user."""
    has_prompt = pc.not_equal(batch["prompt"].fill_null(""), "")
    columns = {}
    for conversation, response in RESPONSES.items():
        has_turn = pc.and_(has_prompt, batch[response].is_valid())
        needs_turn = pc.and_not(has_turn, _has_question(batch[conversation]))
        turns = exchanges(batch["prompt"], batch[response])
        columns[conversation] = pc.if_else(needs_turn, turns, batch[conversation])
    return with_columns(batch, columns)


def _has_question(conversations: pa.Array) -> pa.Array:
    is_question = pc.equal(conversations.flatten().field("role"), "user")
    asking = pc.list_parent_indices(conversations).filter(is_question)
    return pc.is_in(np.arange(len(conversations)), asking)
