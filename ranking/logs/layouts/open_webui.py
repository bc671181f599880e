"""Open WebUI's feedback, which has a thumb a row. Those on the sibling answers to one prompt become votes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from ranking.logs import values
from ranking.logs.layouts.layout import Layout, Reshaped
from ranking.logs.times import times
from ranking.logs.values import label, nested, numbers

_THUMB_WORTH = {"1": 1, "": 0, "0": 0, "-1": -1}
_EQUAL_THUMBS = {1: "tie", 0: "", -1: "both_bad"}  # the winner, by their worth
_FLAT = ("model_id", "sibling_model_ids", "rating")
_SIBLING_SEPARATOR = ";"
_MOST_OPEN = 20  # of the contests on one prompt, only the latest can take another thumb
_ONE_TURN_SECONDS = 120  # the CSV names no message, so thumbs that are further apart are taken to be on two turns


class _Thumb(NamedTuple):
    row: int
    model: str
    rating: str
    models: frozenset[str]  # with its siblings
    chat: str
    prompt: str  # which of the chat's, if the file says
    answer: str  # its id, if the file says
    seconds: float


class _Vote(NamedTuple):
    row: int
    model_a: str
    model_b: str
    winner: str
    excluded: str = ""


@dataclass
class _Contest:
    """The answers to one prompt, and the thumbs on them so far."""

    last: _Thumb
    thumbs: dict[str, _Thumb] = field(default_factory=dict)  # by model

    @property
    def models(self) -> frozenset[str]:
        return frozenset().union(*(thumb.models for thumb in self.thumbs.values()))

    def takes(self, thumb: _Thumb) -> bool:
        """Whether the thumb is on one of these answers, or on one that was added beside them."""
        earlier = self.thumbs.get(thumb.model)
        is_another_answer = earlier is not None and not (thumb.answer and thumb.answer == earlier.answer)
        are_siblings = thumb.models <= self.models or thumb.models >= self.models
        too_late = not thumb.prompt and thumb.seconds - self.last.seconds > _ONE_TURN_SECONDS
        return are_siblings and not is_another_answer and not too_late


def _flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """The JSON export in the columns of the CSV, with the prompt that each thumb is on, and without its whole chat."""
    columns = {name: [values.field(cell, name) for cell in frame["data"]] for name in _FLAT}
    columns["chat_id"] = [values.field(meta, "chat_id") for meta in frame["meta"]]
    columns["answer"] = [values.field(meta, "message_id") for meta in frame["meta"]]
    snapshots = frame["snapshot"] if "snapshot" in frame else [None] * len(frame)
    columns["message"] = [_prompt_of(meta, snapshot) for meta, snapshot in zip(frame["meta"], snapshots, strict=True)]
    rest = frame.drop(columns=["data", "meta", "snapshot"], errors="ignore")
    return rest.assign(**{name: pd.Series(cells, frame.index, object) for name, cells in columns.items()})


def _prompt_of(meta: object, snapshot: object) -> object:
    """The id of the prompt that was answered, or else its place in the chat, which an edited prompt shares."""
    answer = label(values.field(meta, "message_id"))
    parent = values.field(snapshot, "chat", "chat", "history", "messages", answer, "parentId")
    return parent or values.field(meta, "message_index")


def _reshape(frame: pd.DataFrame) -> Reshaped:
    votes = [vote for contest in _contests(frame) for vote in _votes(contest)]
    table = pd.DataFrame(votes, columns=list(_Vote._fields)).set_index("row")
    columns = {name: table[name].to_numpy() for name in table.columns}
    return frame.loc[table.index].assign(**columns), []


def _contests(frame: pd.DataFrame) -> list[_Contest]:
    """Groups the thumbs by the prompt of the chat that they are on. One that names no chat stands alone."""
    by_prompt: dict[object, list[_Contest]] = defaultdict(list)
    for thumb in sorted(_thumbs(frame), key=lambda thumb: thumb.seconds):
        contests = by_prompt[(thumb.chat, thumb.prompt) if thumb.chat else thumb.row]
        contest = next((each for each in reversed(contests[-_MOST_OPEN:]) if each.takes(thumb)), None)
        if contest is None:
            contest = _Contest(thumb)
            contests.append(contest)
        contest.last = thumb
        contest.thumbs[thumb.model] = thumb
    return [contest for contests in by_prompt.values() for contest in contests]


def _thumbs(frame: pd.DataFrame) -> Iterator[_Thumb]:
    cells = frame.reindex(columns=[*_FLAT, "chat_id", "message", "answer", "created_at"])
    created, _ = times("created_at", cells.pop("created_at"))
    ratings, unread = numbers("rating", cells["rating"])
    cells["rating"] = np.where(unread.rows, cells["rating"], ratings.astype(object))  # so that "1.0" is 1
    seconds = (created - created.min()).dt.total_seconds().fillna(0)
    for (row, model, siblings, rating, chat, prompt, answer), second in zip(cells.itertuples(), seconds, strict=True):
        models = frozenset({label(model), *_siblings(siblings)})
        yield _Thumb(row, label(model), label(rating), models, label(chat), label(prompt), label(answer), second)


def _siblings(cell: object) -> list[str]:
    names = nested(cell)
    if names is None:
        names = label(cell).split(_SIBLING_SEPARATOR)
    return [label(name) for name in names if label(name)]


def _votes(contest: _Contest) -> list[_Vote]:
    """A vote for each pair of the contest's models with a thumb in it."""
    row = contest.last.row
    ratings = {model: thumb.rating for model, thumb in contest.thumbs.items()}
    models = sorted(contest.models)
    if len(models) == 1:
        return [_Vote(row, models[0], models[0], winner="tie", excluded="no_opponent")]
    return [
        _Vote(row, model_a, model_b, winner=_winner(ratings.get(model_a, ""), ratings.get(model_b, "")))
        for model_a, model_b in combinations(models, 2)
        if model_a in ratings or model_b in ratings
    ]


def _winner(rating_a: str, rating_b: str) -> str:
    for rating in (rating_a, rating_b):
        if rating not in _THUMB_WORTH:
            return f"rating {rating}"  # no valid winner, so the row is reported with its rating
    worth_a = _THUMB_WORTH[rating_a]
    worth_b = _THUMB_WORTH[rating_b]
    if worth_a == worth_b:
        return _EQUAL_THUMBS[worth_a]
    return "model_a" if worth_a > worth_b else "model_b"


FLAT = Layout(
    "Open WebUI's feedback, with the thumbs on sibling answers as one vote",
    _FLAT,
    _reshape,
    optional=("chat_id", "created_at"),
    names={"battle_id": "id"},
    has_sides=False,
    spans_rows=True,
)
NESTED = replace(FLAT, required=("data", "meta"), optional=("snapshot", "created_at"), slim=_flattened)
