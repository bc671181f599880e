"""Reads who met whom, who won, and whether the vote counts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ranking.logs.codes import (
    DASHES,
    UNDECIDED,
    UNKNOWN,
    UNVOTED,
    WINNERS,
    own_code,
    suggest_flags,
    usual_code,
    winner_by_lead,
)
from ranking.logs.values import MISSING, Column, Fault, blank_labels, counts, field, flags, labels, lookup, numbers
from ranking.methods.comparisons import Bools, Floats, Ints

# Always read, since they decide what counts and for how much.
VERDICT_COLUMNS = ("count", "excluded", "anony", "dedup_tag", "share_a", "sideless")

_NO_MODEL = -1  # the id of an empty side
_NOT_A_MODEL = -2  # the id of a winner that is no model's name, which must not equal an empty side's
_NOT_A_WINNER = "is not model_a, model_b, tie, both_bad or one of the two models' names"
_TWIN_WORDS = ({"A", "B"}, {"a", "b"})  # if one means a side, so does the other
_WHOLE_SHARES = (0, 0.5, 1)  # a loss, a tie and a win
_SHARE_OF_CODES = 0.2  # of the rows: if fewer have an unknown winner, those are slips, and no codes of the log's own


class VerdictReader:
    """Reads the verdicts of one source, part after part."""

    def __init__(self, own_codes: Mapping[str, int], sides: tuple[str, str]) -> None:
        self._own_codes = own_codes
        self._has_own_sides = any(WINNERS[code].startswith("model") for code in own_codes.values() if code >= 0)
        self._sides = sides  # the source's keys for the models' columns
        self._keywords = set(WINNERS)  # the words that mean an outcome in this source, even where a model has that name

    @property
    def took_a_dash_for_a_tie(self) -> bool:
        return any(dash in self._keywords and dash not in self._own_codes for dash in DASHES)

    def read(self, frame: pd.DataFrame) -> tuple[dict[str, Any], dict[str, Bools], list[Fault]]:
        """Reads a frame that has `model_a`, `model_b` and `winner`.

        Returns those columns with `count` and `excluded`; further reasons to leave rows out; and unreadable rows.
        """
        model_a = labels(frame["model_a"])
        model_b = labels(frame["model_b"])
        winner = labels(frame["winner"])
        a_id, b_id, winner_id = _model_ids(model_a, model_b, winner)
        code = self._codes(winner, names_a=winner_id == a_id, names_b=winner_id == b_id)
        columns: dict[str, Any] = {
            "model_a": model_a,
            "model_b": model_b,
            "winner": pd.Categorical.from_codes(np.maximum(code, UNVOTED), pd.Index(WINNERS)),
            "count": np.ones(len(frame)),
            "excluded": labels(frame["excluded"], _reason) if "excluded" in frame else blank_labels(len(frame)),
        }
        faults: list[Fault] = []
        if "count" in frame:
            columns["count"], faults = counts("count", frame["count"])
        if "share_a" in frame:
            columns["share_a"], share_faults = _fractional_shares(frame["share_a"], columns["winner"])
            faults += share_faults
        if "sideless" in frame:
            sideless, fault = flags("sideless", frame["sideless"])
            columns["sideless"] = np.where(sideless == 1, 1.0, np.nan)
            faults.append(fault)
        unknown = code == UNKNOWN
        faults += [
            Fault(model_a.isna(), "model_a", frame["model_a"], "is empty"),
            Fault(model_b.isna(), "model_b", frame["model_b"], "is empty"),
            Fault(unknown, "winner", frame["winner"], _NOT_A_WINNER, _ask_for_codes(winner, unknown)),
        ]
        marked, mark_faults = _marked_by_the_source(frame)
        reasons = {"self_battle": a_id == b_id, "unvoted": code == UNVOTED, "undecided": code == UNDECIDED, **marked}
        return columns, reasons, faults + mark_faults

    def _codes(self, winner: pd.Categorical, names_a: Bools, names_b: Bools) -> Ints:
        """Each row's code. The masks say where the winner is a side's name."""
        code = lookup(winner, self._word_code, missing=self._word_code("")).astype(np.int8)
        names_a_side = names_a | names_b
        # A model can be called "A". If the log also uses that word where no such model fought, it means a side.
        uses = np.bincount(winner.codes[~names_a_side & (code >= 0) & ~winner.isna()])
        self._keywords.update(winner.categories[np.flatnonzero(uses)])
        for twins in _TWIN_WORDS:
            if self._keywords & twins:
                self._keywords |= twins
        if not names_a_side.any():
            return code
        is_keyword = lookup(winner, self._is_keyword, missing=False)
        as_name = np.where(names_a, WINNERS.index("model_a"), WINNERS.index("model_b"))
        return np.where(names_a_side & ~is_keyword, as_name, code).astype(np.int8)

    def _word_code(self, word: str) -> int:
        code = own_code(word, self._own_codes)
        if code != UNKNOWN:
            return code
        if self._has_own_sides and word.lower() in {"a", "b"}:  # beside "H" for the home side, "A" is the away one
            return UNKNOWN
        return usual_code(word, self._sides)

    def _is_keyword(self, word: str) -> bool:
        return word in self._keywords or own_code(word, self._own_codes) != UNKNOWN


def with_reasons(excluded: pd.Categorical, reasons: Mapping[str, Bools]) -> pd.Categorical:
    """The `excluded` column with each reason written into its rows. A vote keeps the first reason found."""
    for reason, rows in reasons.items():
        if rows.any():
            excluded = excluded.copy() if reason in excluded.categories else excluded.add_categories([reason])
            excluded[rows & excluded.isna()] = reason
    return excluded


def votes_by_reason(reasons: pd.Categorical, count: Floats) -> dict[str, int]:
    """How many votes are left out for each reason."""
    left_out = ~reasons.isna()
    totals = np.bincount(reasons.codes[left_out], count[left_out], len(reasons.categories))
    return {reason: round(total) for reason, total in sorted(zip(reasons.categories, totals, strict=True)) if total}


def _model_ids(model_a: pd.Categorical, model_b: pd.Categorical, winner: pd.Categorical) -> tuple[Ints, Ints, Ints]:
    """The three columns as numbers, which are equal where they name one model in any letter case."""
    ids: dict[str, int] = {}

    def id_of(name: str) -> int:
        return ids.setdefault(name.casefold(), len(ids))

    a_id = lookup(model_a, id_of, missing=_NO_MODEL)
    b_id = lookup(model_b, id_of, missing=_NO_MODEL)
    winner_id = lookup(winner, lambda name: ids.get(name.casefold(), _NOT_A_MODEL), missing=_NOT_A_MODEL)
    return a_id, b_id, winner_id


def _ask_for_codes(winner: pd.Categorical, unknown: Bools) -> str:
    """The sentence that shows how to read a log's own codes, if the unknown winners look like those."""
    if unknown.sum() <= _SHARE_OF_CODES * len(unknown):
        return ""
    suggested = suggest_flags(winner.categories, unknown=list(map(str, winner[unknown].unique())))
    if len(suggested) < 2:
        return ""
    return f"If these are the log's own codes, say which is which, as in: {' '.join(suggested)}"


def _fractional_shares(column: Column, winner: pd.Categorical) -> tuple[Floats, list[Fault]]:
    """A's share of each win that is split, and NaN where the winner says all."""
    share, unread = numbers("share_a", column)
    split = (share > 0) & (share < 1) & ~np.isin(share, _WHOLE_SHARES)
    favoured = winner_by_lead(share - 0.5)
    at_odds = ~np.isnan(share) & (favoured.codes != np.minimum(winner.codes, WINNERS.index("tie")))
    faults = [
        unread,
        Fault((share < 0) | (share > 1), "share_a", column, "is not from 0 to 1"),
        Fault(at_odds, "share_a", column, "does not favour the row's winner"),
    ]
    return np.where(split, share, np.nan), faults


def _marked_by_the_source(frame: pd.DataFrame) -> tuple[dict[str, Bools], list[Fault]]:
    """The rows that LMArena's own columns mark as not to be counted, by reason."""
    reasons = {}
    faults = []
    if "anony" in frame:
        blind, fault = flags("anony", frame["anony"])
        reasons["not_blind"] = blind == 0
        faults.append(fault)
    if "dedup_tag" in frame:
        tags = pd.Series([field(cell, "sampled") for cell in frame["dedup_tag"]], dtype=object)
        sampled, _ = flags("dedup_tag", tags)
        reasons["duplicate_prompt"] = sampled == 0
    return reasons, faults


def _reason(text: str) -> str:
    """The reason in an `excluded` cell, or nothing. Some logs give only true or false."""
    if text.lower() in MISSING | {"false", "f", "no", "n", "0", "0.0"}:
        return ""
    return "excluded" if text.lower() in {"true", "t", "yes", "y", "1", "1.0"} else text
