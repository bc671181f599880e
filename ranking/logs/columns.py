"""The optional columns of a vote log: their other names, what they can be derived from, and how each is read."""

from collections.abc import Callable, Collection
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ranking.logs.style import FEATURES, count_style
from ranking.logs.tables.table import key
from ranking.logs.text import TURN_BREAK, messages, metadata_count, opening, plain_text, said_by, turns_of
from ranking.logs.times import times
from ranking.logs.values import Column, Fault, label, lookup, nested, numbers, optional_labels, optional_texts
from ranking.methods.comparisons import Ints

STYLE = tuple(f"{feature}_{side}" for feature in FEATURES for side in "ab")
TEXT = ("prompt", "response_a", "response_b", "conversation_a", "conversation_b")
TAG_SEPARATOR = ";"  # in `reason_tags`
_RATERS = ("voter_id", "worker_id", "annotator", "annotator_id", "rater", "rater_id", "observer", "participant")

# Where a column can come from, best first.
ORIGINS: dict[str, tuple[str, ...]] = {
    "count": ("count",),
    "excluded": ("excluded",),
    "anony": ("anony",),
    "dedup_tag": ("dedup_tag",),
    "share_a": ("share_a",),
    "sideless": ("sideless",),
    "voter": ("voter", "judge", "judge_hash", "worker", "visitor_id", "user_id", *_RATERS),
    "network": ("network",),
    "time": ("time", "tstamp", "timestamp", "created_at", "date"),
    "inconsistent": ("inconsistent", "winner"),
    "winner_forward": ("winner_forward",),
    "winner_swapped": ("winner_swapped",),
    "battle_id": ("battle_id", "id"),
    "battle_digest": ("battle_id", "id"),  # tells equal ids, in less memory
    "vote_id": ("vote_id",),  # by which an arena's database knows a row
    "question_id": ("question_id", "prompt_id"),
    "turn": ("turn",),
    "stopped_turns": ("stopped_turns",),
    "category": ("category",),
    "category_by": ("category_by",),
    "language": ("language",),
    "topic": ("topic",),
    "source": ("source",),
    "seconds_to_vote": ("seconds_to_vote",),
    "draw_probability": ("draw_probability",),
    "reason_tags": ("reason_tags",),
    "reason_note": ("reason_note",),
    "conversation_a": ("conversation_a",),
    "conversation_b": ("conversation_b",),
    "prompt": ("prompt", "conversation_a"),
    "prompt_digest": ("prompt", "instruction", "question", "conversation_a"),  # tells equal prompts, in less memory
    "response_a": ("response_a", "conversation_a"),
    "response_b": ("response_b", "conversation_b"),
    **{
        f"{feature}_{side}": (f"{feature}_{side}", "conv_metadata", f"response_{side}", f"conversation_{side}")
        for feature in FEATURES
        for side in "ab"
    },
}

_LARGEST_EXACT = 2**53  # of the whole numbers that a float holds
_NOT_MESSAGES = "is not a JSON list of messages (try the Parquet original)"


def origin(name: str, keys: Collection[str]) -> str | None:
    """The column among `keys` that `name` is read from, if there is one."""
    found = next((candidate for candidate in ORIGINS[name] if candidate in keys), None)
    counted_from_text = name in STYLE and found in TEXT
    if counted_from_text and any(count in keys for count in STYLE):
        return None  # a log that gives some counts has chosen its features
    return found


class ColumnReader:
    """Reads the optional columns of one source, part after part."""

    def __init__(self, day_first: Callable[[], bool | None]) -> None:
        self._day_first = day_first  # of the source's dates
        self._plain: set[str] = set()  # the columns that have held plain text, and so hold no lists written out

    def read(self, frame: pd.DataFrame, names: Collection[str]) -> tuple[dict[str, Any], list[Fault]]:
        """Reads those of `names` that the frame has or implies. Returns them, and the rows that could not be read."""
        part = _Part(frame, self._plain)
        columns = {}
        faults = []
        for name in names:
            source = origin(name, frame.columns)
            if source is None:
                continue
            if name == "time":
                columns[name], unread = times(source, frame[source], self._day_first)
                faults.append(unread)
            else:
                columns[name], column_faults = part.read(name, source)
                faults += column_faults
        return columns, faults


class _Part:
    """One frame's columns. Several can come from one source column, which is parsed only once."""

    def __init__(self, frame: pd.DataFrame, plain: set[str]) -> None:
        self._frame = frame
        self._plain = plain
        self._parsed_conversations: dict[str, tuple[Column, list[Fault]]] = {}
        self._counted_styles: dict[str, tuple[pd.DataFrame, list[Fault]]] = {}

    def read(self, name: str, source: str) -> tuple[Any, list[Fault]]:
        """The values of our column `name`, taken from the frame's column `source`, and their faults."""
        if name.startswith("conversation"):
            return self._conversations(source)
        if name == "prompt_digest":  # a prompt that cannot be read is only unknown, and its vote still counts
            if source.startswith("conversation"):
                return _digests(self._frame[source].astype(object).map(opening).astype("str")), []
            return _digests(self._texts_or_turns(source, role="user")), []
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
            return self._texts_or_turns(source, role), []
        conversations, faults = self._conversations(source)
        return conversations.map(partial(said_by, role)), faults

    def _texts_or_turns(self, source: str, role: str) -> Column:
        """Text, with missing cells left missing. A list holds a text for each turn, or messages.

        Text that only looks like a list is taken for one if the whole column is such.
        """
        column = self._frame[source]
        if any(label(cell) and not isinstance(nested(cell), list) for cell in column.dropna()):
            self._plain.add(source)

        def as_text(cell: object) -> object:
            is_text = isinstance(cell, str) and source in self._plain
            return plain_text(cell) if is_text else TURN_BREAK.join(turns_of(role, cell))

        if column.dtype == object or source not in self._plain:
            column = column.astype(object).map(as_text, na_action="ignore")
        return column.astype("str")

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


def _digests(prompts: Column) -> Any:
    """A number for each prompt that is the same whatever its case and spacing. A blank prompt has none."""
    codes, distinct = pd.factorize(prompts)
    folded = [" ".join(prompt.lower().split()) for prompt in distinct.tolist()]
    digests = pd.arrays.IntegerArray(_hashed(folded), mask=np.array([not prompt for prompt in folded], bool))
    return digests.take(codes, allow_fill=True)


def _hashed(texts: list[str]) -> Ints:
    """A 64-bit number for each text, which is the same in every run."""
    return pd.util.hash_array(np.array(texts, object), categorize=False)


def _read_plain(name: str, source: str, column: Column) -> tuple[Any, list[Fault]]:
    """Reads a column that has one flag, number or label in each cell."""
    if name == "inconsistent":
        marks = {"tie_inconsistent"} if source == "winner" else {"1", "1_0", "true"}
        return lookup(optional_labels(column), lambda word: float(key(word) in marks), missing=0.0), []
    if name == "battle_id":
        return optional_texts(column), []
    if name == "reason_note":
        return column.astype(object).map(lambda cell: label(cell) or None).astype("str"), []
    if name == "battle_digest":
        ids = optional_texts(column)
        return pd.arrays.IntegerArray(_hashed(ids.fillna("").tolist()), mask=ids.isna().to_numpy()), []
    if name == "vote_id":  # another log's column of that name can hold anything, and its votes still count
        values, _ = numbers(source, column, whole=True)
        is_an_id = (values == np.round(values)) & (np.abs(values) <= _LARGEST_EXACT)
        return pd.arrays.IntegerArray(np.where(is_an_id, values, 0).astype(np.int64), mask=~is_an_id), []
    if name == "draw_probability":
        values, unread = numbers(source, column)
        return values, [unread, Fault((values <= 0) | (values > 1), source, column, "is not a probability above 0")]
    if name in {*STYLE, "turn", "stopped_turns", "seconds_to_vote"}:
        values, unread = numbers(source, column, whole=name != "seconds_to_vote")
        return values, [unread, Fault(values < 0, source, column, "is negative")]
    return optional_labels(column), []
