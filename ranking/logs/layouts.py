"""The layouts that vote logs come in, each recognised by its columns and rewritten in ours."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ranking.logs.table import MissingColumnError, listed_keys
from ranking.logs.text import joined_turns, plain_text
from ranking.logs.values import Column, Fault, field, flags, label, labels, lookup, nested

Reshaped = tuple[pd.DataFrame, list[Fault]]
"""Rows with `model_a`, `model_b` and `winner`, indexed by the row of the file that each came from."""

_OUR_COLUMNS = ("model_a", "model_b", "winner")
_ONE_HOT = ("winner_model_a", "winner_model_b", "winner_tie")
_ONE_HOT_WINNERS = ("model_a", "model_b", "tie")
_ROLES = ("user", "assistant")
_VOTER_ID_LENGTH = 16
_THUMB_WORTH = {"1": 1, "": 0, "0": 0, "-1": -1}
_EQUAL_THUMBS = {1: "tie", 0: "", -1: "both_bad"}  # the winner, by their worth


@dataclass(frozen=True)
class Layout:
    """One way of writing votes down: the columns that it is known by, and how to rewrite it in ours."""

    required: tuple[str, ...]
    reshape: Callable[[pd.DataFrame], Reshaped]
    optional: tuple[str, ...] = ()  # further columns that `reshape` uses
    has_sides: bool = True  # whether it records which answer was shown first


def _renaming(*names: str) -> Layout:
    """A layout that differs from ours only in its names for the two models and the winner."""
    renames = dict(zip(names, _OUR_COLUMNS, strict=True))
    return Layout(names, lambda frame: (frame.rename(columns=renames), []))


def _kaggle(frame: pd.DataFrame) -> Reshaped:
    """Kaggle's has a column of 0 and 1 for each outcome, and keeps texts as JSON lists of turns."""
    columns = []
    faults = []
    for name in _ONE_HOT:
        values, fault = flags(name, frame[name])
        columns.append(values)
        faults.append(fault)
    marks = np.nan_to_num(columns)  # (outcomes, rows)
    codes = np.where(marks.any(axis=0), marks.argmax(axis=0), -1)
    winner = pd.Categorical.from_codes(codes, pd.Index(_ONE_HOT_WINNERS))
    several = marks.sum(axis=0) > 1
    faults.append(Fault(several, "winner", pd.Series(winner), f"is not the only 1 among {', '.join(_ONE_HOT)}"))
    texts = {name: frame[name].map(joined_turns) for name in ("prompt", "response_a", "response_b") if name in frame}
    return frame.assign(winner=winner, **texts), faults


def _comparia(frame: pd.DataFrame) -> Reshaped:
    """compar:IA's older layout names the chosen model, and marks a tie in a column of its own."""
    winner = lookup(labels(frame["chosen_model_name"]), str, missing="").astype(object)
    faults = []
    if "both_equal" in frame:
        equal, fault = flags("both_equal", frame["both_equal"])
        winner[(equal == 1) & (winner == "")] = "tie"
        faults.append(fault)
    frame = frame.rename(columns={"model_a_name": "model_a", "model_b_name": "model_b"})
    return frame.assign(winner=winner), faults


def _fastchat_raw(frame: pd.DataFrame) -> Reshaped:
    """FastChat's server logs have an event a row. A vote's `states` holds each side's model and messages."""
    votes = frame[lookup(labels(frame["type"]), _is_pairwise_vote, missing=False)]
    columns: dict[str, Any] = {"winner": votes["type"]}
    for index, side in enumerate("ab"):
        states = [field(cell, index) for cell in votes["states"]]
        conversations = [_fastchat_messages(state) for state in states]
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


def _fastchat_messages(state: object) -> list[dict[str, str]]:
    """One side's conversation. Roles have a different name in each model's template, but they always alternate."""
    messages = nested(field(state, "messages")) or []  # each is a role and a text
    examples = field(state, "offset") or 0  # the template's own messages, which come first
    return [
        {"role": _ROLES[number % 2], "content": plain_text(field(message, 1))}
        for number, message in enumerate(messages[examples:])
    ]


class _ThumbVote(NamedTuple):
    row: int
    model_a: str
    model_b: str
    winner: str
    excluded: str = ""


def _open_webui(frame: pd.DataFrame) -> Reshaped:
    """Open WebUI's has a thumb a row. Those on the sibling answers to one message become votes."""
    feedback = [nested(cell) for cell in frame["data"]]
    votes = []
    for rows in _rows_by_message(frame["meta"]):
        votes += _thumb_votes([feedback[row] for row in rows], row=rows[-1])
    table = pd.DataFrame(votes, columns=list(_ThumbVote._fields)).set_index("row")
    columns = {name: table[name].to_numpy() for name in table.columns}
    return frame.loc[table.index].assign(**columns), []


def _rows_by_message(metas: Column) -> list[list[int]]:
    """Groups the rows that rate answers to the same message. A row that names no chat stands alone."""
    groups: dict[object, list[int]] = defaultdict(list)
    for row, meta in enumerate(metas):
        chat = label(field(meta, "chat_id"))
        message = (chat, label(field(meta, "message_index"))) if chat else row
        groups[message].append(row)
    return list(groups.values())


def _thumb_votes(feedback: list[Any], row: int) -> list[_ThumbVote]:
    """From the feedback on one message, a vote for each pair of its models with a thumb in it."""
    thumbs = {}
    siblings: set[str] = set()
    for entry in feedback:
        thumbs[label(field(entry, "model_id"))] = label(field(entry, "rating"))
        siblings.update(label(name) for name in nested(field(entry, "sibling_model_ids")) or [])
    models = sorted(siblings | set(thumbs))
    if len(models) == 1:
        return [_ThumbVote(row, models[0], models[0], winner="tie", excluded="no_opponent")]
    return [
        _ThumbVote(row, model_a, model_b, winner=_thumb_winner(thumbs.get(model_a, ""), thumbs.get(model_b, "")))
        for model_a, model_b in combinations(models, 2)
        if model_a in thumbs or model_b in thumbs
    ]


def _thumb_winner(rating_a: str, rating_b: str) -> str:
    for rating in (rating_a, rating_b):
        if rating not in _THUMB_WORTH:
            return f"rating {rating}"  # no valid winner, so the row is reported with its rating
    worth_a = _THUMB_WORTH[rating_a]
    worth_b = _THUMB_WORTH[rating_b]
    if worth_a == worth_b:
        return _EQUAL_THUMBS[worth_a]
    return "model_a" if worth_a > worth_b else "model_b"


_OURS = _renaming(*_OUR_COLUMNS)  # also FastChat's cleaned battles, LMArena's and MT-Bench
_LEFT_RIGHT = _renaming("left", "right", "winner")  # evalica and LLMFAO

LAYOUTS = (
    _OURS,
    _LEFT_RIGHT,
    _renaming("left", "right", "label"),  # Crowd-Kit
    _renaming("model_a", "model_b", "choice"),  # compar:IA
    Layout(("model_a", "model_b", *_ONE_HOT), _kaggle),
    Layout(("model_a_name", "model_b_name", "chosen_model_name"), _comparia, optional=("both_equal",)),
    Layout(("type", "states"), _fastchat_raw, optional=("models", "ip")),
    Layout(("data", "meta"), _open_webui, has_sides=False),
)


def recognise(keys: Collection[str]) -> Layout:
    """The first layout whose required columns are all among `keys`.

    If there is none, raises `MissingColumnError` with what the closer of the two common layouts lacks.
    """
    for layout in LAYOUTS:
        if all(name in keys for name in layout.required):
            return layout
    closest = max((_OURS, _LEFT_RIGHT), key=lambda layout: sum(name in keys for name in layout.required))
    missing = [name for name in closest.required if name not in keys]
    our_name = _OUR_COLUMNS[closest.required.index(missing[0])]
    raise MissingColumnError(
        f"there is no {' or '.join(missing)} column among: {listed_keys(keys)}. "
        f"If one has another name, pass --column {our_name}=NAME.",
        matched=len(closest.required) - len(missing),
    )
