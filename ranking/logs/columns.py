"""The optional columns of a vote log: their other names, what they can be derived from, and how each is read."""

from collections.abc import Collection, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from ranking.logs.style import FEATURES, count_style
from ranking.logs.table import key
from ranking.logs.text import TURN_BREAK, messages, metadata_count, said_by, turn_list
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
    **{name: (name,) for name in ("winner_forward", "winner_swapped")},
    "battle_id": ("battle_id", "id"),
    **{name: (name,) for name in ("question_id", "turn", "category", "language", "source")},
    **{name: (name,) for name in ("seconds_to_vote", "draw_probability", "conversation_a", "conversation_b")},
    "prompt": ("prompt", "conversation_a"),
    **{f"response_{side}": (f"response_{side}", f"conversation_{side}") for side in "ab"},
    **{name: (name, "conv_metadata", f"response_{name[-1]}", f"conversation_{name[-1]}") for name in STYLE},
}


def origin(name: str, keys: Collection[str]) -> str | None:
    """The column among `keys` that `name` is read from."""
    candidates = ORIGINS[name]
    if name in STYLE and "conv_metadata" not in keys and name not in keys and any(count in keys for count in STYLE):
        return None  # a log that gives some counts has chosen its features
    return next((candidate for candidate in candidates if candidate in keys), None)


def read_columns(frame: pd.DataFrame, names: Collection[str]) -> Iterator[tuple[str, Any, list[Fault]]]:
    """Those of `names` that the frame has or implies, each with the rows that could not be read."""

    @cache
    def conversations(source: str) -> tuple[Column, Fault]:
        parsed = pd.Series([messages(cell) for cell in frame[source]], dtype=object)
        unread = np.array(
            [p is None and bool(label(cell)) for p, cell in zip(parsed, frame[source], strict=True)], bool
        )
        return parsed, Fault(unread, source, frame[source], "is not a JSON list of messages (try the Parquet original)")

    def text(source: str, role: str) -> tuple[Column, list[Fault]]:
        if not source.startswith("conversation"):
            return _joined(frame[source]), []
        parsed, fault = conversations(source)
        return parsed.map(partial(said_by, role)), [fault]

    @cache
    def style(source: str) -> tuple[pd.DataFrame, list[Fault]]:
        answers, faults = text(source, "assistant")
        codes, distinct = pd.factorize(answers)
        counts = pd.DataFrame([count_style(answer) for answer in distinct], columns=FEATURES, dtype=float)
        return counts.reindex(codes), faults

    @cache
    def metadata() -> list[Any]:
        return [nested(cell) for cell in frame["conv_metadata"]]

    for name in names:
        source = origin(name, frame.columns)
        if source is None:
            continue
        column = frame[source]
        if name in STYLE and source != name:
            feature, side = name.split("_")
            if source != "conv_metadata":
                counts, faults = style(source)
                yield name, counts[feature].to_numpy(), faults
                continue
            column = pd.Series([metadata_count(cell, feature, side) for cell in metadata()], dtype=object)
        if name.startswith("conversation"):
            parsed, fault = conversations(source)
            yield name, parsed, [fault]
        elif name in TEXT:
            yield name, *text(source, "user" if name == "prompt" else "assistant")
        else:
            yield name, *_read_plain(name, source, column)


def _joined(column: Column) -> Column:
    """Text, with missing cells left missing. A column made of lists holds one text for each turn."""
    if all(isinstance(nested(cell), list) for cell in column.dropna() if label(cell)):
        column = column.map(lambda cell: TURN_BREAK.join(turn_list(cell)), na_action="ignore")
    return column.astype("str")


def _read_plain(name: str, source: str, column: Column) -> tuple[Any, list[Fault]]:
    if name == "inconsistent":
        marked = {"tie_inconsistent"} if source == "winner" else {"1", "1_0", "true"}
        return lookup(optional_labels(column), lambda word: float(key(word) in marked), 0.0), []
    if name == "time":
        parsed, fault = times(source, column)
        return parsed, [fault]
    if name == "draw_probability":
        values, fault = numbers(source, column)
        return values, [fault, Fault((values <= 0) | (values > 1), source, column, "is not a probability above 0")]
    if name in {*STYLE, "turn", "seconds_to_vote"}:
        values, fault = numbers(source, column, whole=name != "seconds_to_vote")
        return values, [fault, Fault(values < 0, source, column, "is negative")]
    return optional_labels(column), []
