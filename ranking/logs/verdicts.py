"""Reads who met whom, who won, and whether the vote counts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ranking.logs.table import key
from ranking.logs.values import MISSING, Fault, blank_labels, field, flags, labels, lookup, numbers
from ranking.methods.comparisons import Bools, Floats, Ints

WINNERS = ("model_a", "model_b", "tie", "both_bad")
MAX_COUNT = 10**9
VERDICT_COLUMNS = ("count", "excluded", "anony", "dedup_tag")  # always read, since they decide what counts

# In the order of WINNERS.
_SPELLINGS = (
    ("model_a", "modela", "a", "left", "leftvote", "a_better"),
    ("model_b", "modelb", "b", "right", "rightvote", "b_better"),
    ("tie", "draw", "tievote", "both_good", "tie_inconsistent"),
    ("both_bad", "bothbad", "tie_bothbad", "tie_both_bad", "bothbad_vote", "bothbadvote"),
)
_CODES = {word: code for code, words in enumerate(_SPELLINGS) for word in words}
_UNVOTED = -1  # also pandas's code for a missing label
_UNKNOWN = -2
_NO_MODEL = -1  # the id of an empty side
_NOT_A_MODEL = -2  # the id of a winner that is no model's name, which must not equal an empty side's
_NOT_A_WINNER = "is not model_a, model_b, tie, both_bad or one of the two models' names"


def read_verdicts(frame: pd.DataFrame) -> tuple[dict[str, Any], dict[str, Bools], list[Fault]]:
    """Reads the verdicts in a frame that has `model_a`, `model_b` and `winner`.

    Returns those columns with `count` and `excluded`; further reasons to leave rows out; and unreadable rows.
    """
    model_a = labels(frame["model_a"])
    model_b = labels(frame["model_b"])
    winner = labels(frame["winner"])
    a_id, b_id, winner_id = _model_ids(model_a, model_b, winner)
    code = _winner_codes(winner, names_a=winner_id == a_id, names_b=winner_id == b_id)
    count, faults = _counts(frame)
    faults += [
        Fault(model_a.isna(), "model_a", frame["model_a"], "is empty"),
        Fault(model_b.isna(), "model_b", frame["model_b"], "is empty"),
        Fault(code == _UNKNOWN, "winner", frame["winner"], _NOT_A_WINNER),
    ]
    reasons = {"self_battle": a_id == b_id, "unvoted": code == _UNVOTED}
    if "anony" in frame:
        blind, fault = flags("anony", frame["anony"])
        reasons["not_blind"] = blind == 0
        faults.append(fault)
    if "dedup_tag" in frame:
        tags = pd.Series([field(cell, "sampled") for cell in frame["dedup_tag"]], dtype=object)
        sampled, _ = flags("dedup_tag", tags)
        reasons["duplicate_prompt"] = sampled == 0
    columns = {
        "model_a": model_a,
        "model_b": model_b,
        "winner": pd.Categorical.from_codes(np.maximum(code, _UNVOTED), pd.Index(WINNERS)),
        "count": count,
        "excluded": labels(frame["excluded"], _reason) if "excluded" in frame else blank_labels(len(frame)),
    }
    return columns, reasons, faults


def with_reasons(excluded: pd.Categorical, reasons: Mapping[str, Bools]) -> pd.Categorical:
    """The `excluded` column with each reason written into its rows. A vote keeps the first reason found."""
    for reason, rows in reasons.items():
        if rows.any():
            excluded = excluded.copy() if reason in excluded.categories else excluded.add_categories([reason])
            excluded[rows & excluded.isna()] = reason
    return excluded


def _model_ids(model_a: pd.Categorical, model_b: pd.Categorical, winner: pd.Categorical) -> tuple[Ints, Ints, Ints]:
    """The three columns as numbers, which are equal where they name one model in any letter case."""
    ids: dict[str, int] = {}

    def id_of(name: str) -> int:
        return ids.setdefault(name.casefold(), len(ids))

    a_id = lookup(model_a, id_of, missing=_NO_MODEL)
    b_id = lookup(model_b, id_of, missing=_NO_MODEL)
    winner_id = lookup(winner, lambda name: ids.get(name.casefold(), _NOT_A_MODEL), missing=_NOT_A_MODEL)
    return a_id, b_id, winner_id


def _winner_codes(winner: pd.Categorical, names_a: Bools, names_b: Bools) -> Ints:
    """Each row's place in WINNERS, else _UNVOTED or _UNKNOWN. The masks say where the winner is a side's name."""
    as_keyword = lookup(winner, _keyword_code, missing=_UNVOTED)
    names_a_side = names_a | names_b
    if not names_a_side.any():
        return as_keyword.astype(np.int8)
    # A model can be called "A" or "left". If the log also uses that word where no such model fought, it means a side.
    used_as_keywords = winner.codes[~names_a_side & (as_keyword >= 0)]
    is_ours = lookup(winner, lambda word: word in WINNERS, missing=False)
    is_keyword = is_ours | np.isin(winner.codes, used_as_keywords)
    as_name = np.where(names_a, _CODES["model_a"], _CODES["model_b"])
    return np.where(names_a_side & ~is_keyword, as_name, as_keyword).astype(np.int8)


def _keyword_code(word: str) -> int:
    if word.lower() in MISSING:
        return _UNVOTED
    return _CODES.get(key(word), _UNKNOWN)


def _counts(frame: pd.DataFrame) -> tuple[Floats, list[Fault]]:
    """How many votes each row stands for. A row whose count is unreadable is one invalid vote."""
    if "count" not in frame:
        return np.ones(len(frame)), []
    count, unread = numbers("count", frame["count"], whole=True)
    wrong = ~((count >= 0) & (count <= MAX_COUNT) & (count == np.round(count)))
    fault = Fault(wrong, "count", frame["count"], f"is not a whole number from 0 to {MAX_COUNT:,}")
    return np.where(wrong, 1, count), [unread, fault]


def _reason(text: str) -> str:
    """The reason in an `excluded` cell, or nothing. Some logs give only true or false."""
    if text.lower() in MISSING | {"false", "no", "0", "0.0"}:
        return ""
    return "excluded" if text.lower() in {"true", "yes", "1", "1.0"} else text
