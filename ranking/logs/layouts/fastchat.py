"""FastChat's server logs, and its judge's verdicts in two orders."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from ranking.logs.layouts.layout import MODEL_LABELLED, Layout, Reshaped
from ranking.logs.tables.table import key
from ranking.logs.text import plain_text
from ranking.logs.values import Fault, field, label, labels, lookup, nested

_ROLES = ("user", "assistant")
_VOTER_ID_LENGTH = 16
_GAMES = {"g1_winner": "winner_forward", "g2_winner": "winner_swapped"}  # both go by model, not by what came first
_UNPARSED = "unparsed"
_GAME_WINNERS = {"model_1": "model_a", "model_2": "model_b", "tie": "tie", "error": _UNPARSED}


def _server_log(frame: pd.DataFrame) -> Reshaped:
    """A server's log has an event a row. A vote's `states` holds each side's model and messages."""
    votes = frame[lookup(labels(frame["type"]), _is_pairwise_vote, missing=False)]
    columns: dict[str, Any] = {"winner": votes["type"]}
    for index, side in enumerate("ab"):
        states = [field(cell, index) for cell in votes["states"]]
        conversations = [_messages(state) for state in states]
        columns[f"model_{side}"] = [field(state, "model_name") for state in states]
        columns[f"conversation_{side}"] = pd.Series(conversations, index=votes.index, dtype=object)
    if "models" in votes:
        columns["anony"] = [_was_blind(headings) for headings in votes["models"]]
    if "ip" in votes:
        columns["voter"] = labels(votes["ip"], _voter_id)
    return votes.assign(**columns), []


def _is_pairwise_vote(event: str) -> bool:
    is_thumb = event in {"upvote", "downvote"}  # on a single model's answer
    return event.lower().endswith("vote") and not is_thumb


def _was_blind(headings: object) -> bool:
    """Whether the heading above the first answer kept its model's name from the voter."""
    shown = label(field(headings, 0)).removeprefix("###").strip()
    return shown in {"", "Model A"}


def _voter_id(address: str) -> str:
    """A digest that stands for an IP address, so that no report shows the address."""
    if not address:
        return ""
    return hashlib.sha256(address.encode()).hexdigest()[:_VOTER_ID_LENGTH]


def _messages(state: object) -> list[dict[str, str]]:
    """One side's conversation. Roles have a different name in each model's template, but they always alternate."""
    messages = nested(field(state, "messages")) or []  # each is a role and a text
    examples = field(state, "offset") or 0  # the template's own messages, which come first
    return [
        {"role": _ROLES[number % 2], "content": plain_text(field(message, 1))}
        for number, message in enumerate(messages[examples:])
    ]


def _judgments(frame: pd.DataFrame) -> Reshaped:
    """Orders that disagree are a tie, and an error in either leaves no verdict."""
    columns: dict[str, Any] = {"source": MODEL_LABELLED}
    faults = []
    for game, name in _GAMES.items():
        columns[name] = lookup(labels(frame[game]), lambda word: _GAME_WINNERS.get(key(word), ""), missing="")
        faults.append(Fault(columns[name] == "", game, frame[game], "is not model_1, model_2, tie or error"))
    forward, swapped = (columns[name] for name in _GAMES.values())
    failed = (forward == _UNPARSED) | (swapped == _UNPARSED)
    columns["winner"] = np.select([failed, forward == swapped], ["", forward], "tie")
    columns["inconsistent"] = (forward != swapped) & ~failed
    columns["excluded"] = np.where(failed, _UNPARSED, "")
    if "judge" in frame:  # the model, and then the name of a prompt that varies with the question
        columns["judge"] = [field(cell, 0) or cell for cell in frame["judge"]]
    return frame.assign(**columns), faults


SERVER_LOG = Layout("the pairwise votes in FastChat's server log", ("type", "states"), _server_log, ("models", "ip"))
JUDGMENTS = Layout(
    "FastChat's judgments, with orders that disagree as a tie",
    ("model_a", "model_b", *_GAMES),
    _judgments,
    names={"prompt": "question", "response_a": "answer_1", "response_b": "answer_2"},
    has_sides=False,
)
