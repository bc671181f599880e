"""The optional columns of a vote log: their other names, what they can be derived from, and how each is read."""

from collections.abc import Collection
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ranking.logs.style import FEATURES, count_style
from ranking.logs.table import key
from ranking.logs.text import joined_turns, messages, metadata_count, said_by
from ranking.logs.times import times
from ranking.logs.values import Column, Fault, label, lookup, nested, numbers, optional_labels

STYLE = tuple(f"{feature}_{side}" for feature in FEATURES for side in "ab")
TEXT = ("prompt", "response_a", "response_b", "conversation_a", "conversation_b")

# Where a column can come from, best first.
ORIGINS: dict[str, tuple[str, ...]] = {
    "count": ("count",),
    "excluded": ("excluded",),
    "anony": ("anony",),
    "dedup_tag": ("dedup_tag",),
    "voter": ("voter", "judge", "judge_hash", "worker", "visitor_id", "user_id"),
    "time": ("time", "tstamp", "timestamp", "created_at", "date"),
    "inconsistent": ("inconsistent", "winner"),
    "winner_forward": ("winner_forward",),
    "winner_swapped": ("winner_swapped",),
    "battle_id": ("battle_id", "id"),
    "question_id": ("question_id",),
    "turn": ("turn",),
    "stopped_turns": ("stopped_turns",),
    "category": ("category",),
    "language": ("language",),
    "source": ("source",),
    "seconds_to_vote": ("seconds_to_vote",),
    "draw_probability": ("draw_probability",),
    "conversation_a": ("conversation_a",),
    "conversation_b": ("conversation_b",),
    "prompt": ("prompt", "conversation_a"),
    "response_a": ("response_a", "conversation_a"),
    "response_b": ("response_b", "conversation_b"),
    **{
        f"{feature}_{side}": (f"{feature}_{side}", "conv_metadata", f"response_{side}", f"conversation_{side}")
        for feature in FEATURES
        for side in "ab"
    },
}

_NOT_MESSAGES = "is not a JSON list of messages (try the Parquet original)"


def origin(name: str, keys: Collection[str]) -> str | None:
    """The column among `keys` that `name` is read from, if there is one."""
    found = next((candidate for candidate in ORIGINS[name] if candidate in keys), None)
    counted_from_text = name in STYLE and found in TEXT
    if counted_from_text and any(count in keys for count in STYLE):
        return None  # a log that gives some counts has chosen its features
    return found


def read_columns(frame: pd.DataFrame, names: Collection[str]) -> tuple[dict[str, Any], list[Fault]]:
    """Reads those of `names` that the frame has or implies. Returns them, and the rows that could not be read."""
    reader = _ColumnReader(frame)
    columns = {}
    faults = []
    for name in names:
        source = origin(name, frame.columns)
        if source is not None:
            columns[name], column_faults = reader.read(name, source)
            faults += column_faults
    return columns, faults


class _ColumnReader:
    """Reads one frame's columns. Several can come from one source column, which is parsed only once."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        self._parsed_conversations: dict[str, tuple[Column, list[Fault]]] = {}
        self._counted_styles: dict[str, tuple[pd.DataFrame, list[Fault]]] = {}

    def read(self, name: str, source: str) -> tuple[Any, list[Fault]]:
        """The values of our column `name`, taken from the frame's column `source`, and their faults."""
        if name.startswith("conversation"):
            return self._conversations(source)
        if name in TEXT:
            return self._text(source, role="user" if name == "prompt" else "assistant")
        if name in STYLE and source != name:
            return self._derived_count(name, source)
        return _read_plain(name, source, self._frame[source])

    def _conversations(self, source: str) -> tuple[Column, list[Fault]]:
        if source not in self._parsed_conversations:
            self._parsed_conversations[source] = _read_conversations(source, self._frame[source])
        return self._parsed_conversations[source]

    def _text(self, source: str, role: str) -> tuple[Column, list[Fault]]:
        """A column of text, or what `role` said in a column of conversations."""
        if not source.startswith("conversation"):
            return _read_text(self._frame[source]), []
        conversations, faults = self._conversations(source)
        return conversations.map(partial(said_by, role)), faults

    def _derived_count(self, name: str, source: str) -> tuple[Any, list[Fault]]:
        """A style count that has no column of its own, from LMArena's metadata or from the answers."""
        feature, side = name.split("_")
        if source == "conv_metadata":
            cells = pd.Series([metadata_count(metadata, feature, side) for metadata in self._metadata], dtype=object)
            return _read_plain(name, source, cells)
        counts, faults = self._styles(source)
        return counts[feature].to_numpy(), faults

    def _styles(self, source: str) -> tuple[pd.DataFrame, list[Fault]]:
        if source not in self._counted_styles:
            answers, faults = self._text(source, role="assistant")
            self._counted_styles[source] = (_count_styles(answers), faults)
        return self._counted_styles[source]

    @cached_property
    def _metadata(self) -> list[Any]:
        return [nested(cell) for cell in self._frame["conv_metadata"]]


def _read_conversations(source: str, column: Column) -> tuple[Column, list[Fault]]:
    conversations = pd.Series([messages(cell) for cell in column], dtype=object)
    unread = [parsed is None and label(cell) != "" for parsed, cell in zip(conversations, column, strict=True)]
    return conversations, [Fault(np.array(unread, bool), source, column, _NOT_MESSAGES)]


def _count_styles(answers: Column) -> pd.DataFrame:
    """A row for each answer and a column for each feature. A missing answer has NaN."""
    codes, distinct = pd.factorize(answers)
    counts = pd.DataFrame([count_style(answer) for answer in distinct], columns=FEATURES, dtype=float)
    return counts.reindex(codes)


def _read_text(column: Column) -> Column:
    """Text, with missing cells left missing. A column made of lists holds one text for each turn."""
    if all(isinstance(nested(cell), list) for cell in column.dropna() if label(cell)):
        column = column.map(joined_turns, na_action="ignore")
    return column.astype("str")


def _read_plain(name: str, source: str, column: Column) -> tuple[Any, list[Fault]]:
    """Reads a column that has one flag, time, number or label in each cell."""
    if name == "inconsistent":
        marks = {"tie_inconsistent"} if source == "winner" else {"1", "1_0", "true"}
        return lookup(optional_labels(column), lambda word: float(key(word) in marks), missing=0.0), []
    if name == "time":
        parsed, unread = times(source, column)
        return parsed, [unread]
    if name == "draw_probability":
        values, unread = numbers(source, column)
        return values, [unread, Fault((values <= 0) | (values > 1), source, column, "is not a probability above 0")]
    if name in {*STYLE, "turn", "stopped_turns", "seconds_to_vote"}:
        values, unread = numbers(source, column, whole=name != "seconds_to_vote")
        return values, [unread, Fault(values < 0, source, column, "is negative")]
    return optional_labels(column), []
