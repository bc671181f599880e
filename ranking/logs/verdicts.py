"""Reads who met whom, who won, and whether the vote counts."""

from typing import Any

import numpy as np
import pandas as pd

from ranking.logs.table import key
from ranking.logs.values import MISSING, Fault, field, flags, labels, lookup, numbers
from ranking.methods.comparisons import Bools, Floats, Ints

WINNERS = ("model_a", "model_b", "tie", "both_bad")
MAX_COUNT = 10**9

_SPELLINGS = (
    ("model_a", "modela", "a", "left", "leftvote", "a_better"),
    ("model_b", "modelb", "b", "right", "rightvote", "b_better"),
    ("tie", "draw", "tievote", "both_good", "tie_inconsistent"),
    ("both_bad", "bothbad", "tie_bothbad", "tie_both_bad", "bothbad_vote", "bothbadvote"),
)
_CODES = {word: code for code, words in enumerate(_SPELLINGS) for word in words}
_UNVOTED, _UNKNOWN = -1, -2


def read_verdicts(frame: pd.DataFrame) -> tuple[dict[str, Any], dict[str, Bools], list[Fault]]:
    """The required columns with `count` and `excluded`; further reasons to leave rows out; and unreadable rows."""
    a, b, winner = (labels(frame[name]) for name in ("model_a", "model_b", "winner"))
    ids: dict[str, int] = {}
    a_id, b_id = (lookup(side, lambda name: ids.setdefault(name.casefold(), len(ids)), -1) for side in (a, b))
    code = _winners(winner, lookup(winner, lambda name: ids.get(name.casefold(), -2), -2), a_id, b_id)
    count, faults = _counts(frame)
    faults += [
        Fault(a.isna(), "model_a", frame["model_a"], "is empty"),
        Fault(b.isna(), "model_b", frame["model_b"], "is empty"),
        Fault(
            code == _UNKNOWN,
            "winner",
            frame["winner"],
            "is not model_a, model_b, tie, both_bad or one of the two models' names",
        ),
    ]
    reasons = {"self_battle": a_id == b_id, "unvoted": code == _UNVOTED}
    if "anony" in frame:
        blind, fault = flags("anony", frame["anony"])
        reasons["not_blind"] = blind == 0
        faults.append(fault)
    if "dedup_tag" in frame:
        sampled = pd.Series([field(cell, "sampled") for cell in frame["dedup_tag"]], dtype=object)
        reasons["duplicate_prompt"] = flags("dedup_tag", sampled)[0] == 0
    columns = {
        "model_a": a,
        "model_b": b,
        "winner": pd.Categorical.from_codes(np.maximum(code, -1), pd.Index(WINNERS)),
        "count": count,
        "excluded": labels(frame["excluded"], _reason) if "excluded" in frame else blank_labels(len(frame)),
    }
    return columns, reasons, faults


def blank_labels(rows: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.full(rows, -1, np.int8), pd.Index([], dtype="str"))


def _winners(winner: pd.Categorical, named: Ints, a: Ints, b: Ints) -> Ints:
    word = lookup(winner, lambda w: _UNVOTED if w.lower() in MISSING else _CODES.get(key(w), _UNKNOWN), _UNVOTED)
    by_name = (named == a) | (named == b)
    if not by_name.any():
        return word.astype(np.int8)
    # A model can be called "A" or "left". If the log also uses that word where no such model fought, it means a side.
    is_keyword = lookup(winner, lambda w: w in WINNERS, False) | np.isin(
        winner.codes, winner.codes[~by_name & (word >= 0)]
    )
    return np.where(by_name & ~is_keyword, named != a, word).astype(np.int8)


def _counts(frame: pd.DataFrame) -> tuple[Floats, list[Fault]]:
    if "count" not in frame:
        return np.ones(len(frame)), []
    count, unread = numbers("count", frame["count"], whole=True)
    wrong = ~((count >= 0) & (count <= MAX_COUNT) & (count == np.round(count)))
    fault = Fault(wrong, "count", frame["count"], f"is not a whole number from 0 to {MAX_COUNT:,}")
    return np.where(wrong, 1, count), [unread, fault]


def _reason(text: str) -> str:
    """Some logs mark exclusions with true and false."""
    if text.lower() in MISSING | {"false", "no", "0", "0.0"}:
        return ""
    return "excluded" if text.lower() in {"true", "yes", "1", "1.0"} else text
