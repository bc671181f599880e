"""Works out, from the cells of a table that has no layout we know, the flags that would read it.

A guess is only ever shown, and never used.
"""

import re
from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from ranking.logs.codes import UNKNOWN, suggest_flags, usual_code
from ranking.logs.plan import own_keys
from ranking.logs.request import Request
from ranking.logs.tables.table import MAX_QUOTED, NAMESAKE, Table, is_unnamed
from ranking.logs.values import Column, numbers, optional_labels
from ranking.wording import listed

_COLUMNS = 60
_NEARLY_ALL = 0.9
_ONE_COLUMN = "A table needs a header that names every column, row names too, with commas or tabs between them."
_NO_OUTCOME = "Name the outcome with --column winner=NAME, or as score_a and score_b, or wins_a and wins_b."
_NO_GUESS = f"Name the two sides with --column model_a=NAME --column model_b=NAME. {_NO_OUTCOME}"
# Words by which the headings of two sides differ, the first side's first.
_WHO_WON = (
    ("winner", "loser"),
    ("winning", "losing"),
    ("chosen", "not_chosen"),
    ("chosen", "rejected"),
    ("win", "loss"),
    ("w", "l"),
)
_TWINS = (
    *_WHO_WON,
    ("home", "away"),
    ("home", "visitor"),
    ("h", "a"),
    ("white", "black"),
    ("left", "right"),
    ("first", "second"),
    ("1", "2"),
    ("a", "b"),
    ("x", "y"),
    ("row", "col"),
)
_OUTCOME = re.compile(r"winner|result|outcome|choice|chosen|select|verdict|decision|prefer|label|vote|pick|ftr|won")
_SCORE = re.compile(r"score|goal|point|pts|runs|wins?$|wins|loss|ft.g|rating")
_TALLY = re.compile(r"wins?|votes")


def advice_for(sample: Table, request: Request) -> str:
    """A sentence with the flags that would read this table, or else with the flags that there are."""
    if len(sample.headings) == 1:
        return _ONE_COLUMN
    frame = sample.frame.iloc[:, :_COLUMNS]
    texts = {name: _short_texts(frame[name]) for name in frame.columns if NAMESAKE not in name}
    columns = {name: cells for name, cells in texts.items() if cells.notna().any()}
    own = own_keys(sample.headings, request)
    sides = (own["model_a"], own["model_b"]) if "model_a" in own and "model_b" in own else _sides(columns)
    if sides is None or not set(sides) <= set(columns):
        return _NO_GUESS
    if _twin_words(*sides) in _WHO_WON:
        names = {"winner": sides[0], "loser": sides[1]}
        codes: list[str] = []
    else:
        verdicts = _verdict_columns(columns, sides)
        if len(verdicts) > 1 and not _OUTCOME.search(verdicts[0]):
            return f"{listed(verdicts)} each hold verdicts. Give each vote a row, with a winner and a voter column."
        outcome, codes = ({"winner": verdicts[0]}, []) if verdicts else _coded_outcome(columns, sides)
        if not outcome:
            return _NO_OUTCOME if "model_a" in own else _NO_GUESS
        names = {"model_a": sides[0], "model_b": sides[1], **outcome}
    flags = [f"--column {ours}={theirs}" for ours, theirs in names.items() if ours != theirs]
    return f"If the columns mean what they seem to, these flags read it: {' '.join(flags + codes)}"


def _short_texts(column: Column) -> Column:
    """The cells as text, without those that are too long to be a name or a code."""
    texts = pd.Series(optional_labels(column)).astype("str")
    return texts.where(texts.str.len() <= MAX_QUOTED)


def _sides(columns: Mapping[str, Column]) -> tuple[str, str] | None:
    """The two columns that most look like the sides: the same names in both, never in one row, and twin headings."""
    values = {name: set(cells.dropna()) for name, cells in columns.items()}
    is_text = {name: not _is_numeric(cells) for name, cells in columns.items()}
    candidates = [name for name in columns if is_text[name] or not _SCORE.search(name)]
    likeness = {}
    for pair in combinations(candidates, 2):
        first, second = pair if _twin_words(*pair[::-1]) is None else pair[::-1]
        are_twins = _twin_words(first, second) is not None
        shared = len(values[first] & values[second]) / len(values[first] | values[second])
        differ = (columns[first] != columns[second]).mean()
        if differ >= _NEARLY_ALL and (shared or are_twins) and is_text[first] == is_text[second]:
            likeness[first, second] = (bool(shared), is_text[first], are_twins, round(differ, 2), round(shared, 1))
    return max(likeness, key=lambda pair: likeness[pair], default=None)


def _twin_words(first: str, second: str) -> tuple[str, str] | None:
    """The words by which two headings differ, as `home_team` and `away_team` do, if they are two sides' in order."""
    for word, twin in _TWINS:
        starts = [found.start() for found in re.finditer(word, first)]
        if any(first[:start] + twin + first[start + len(word) :] == second for start in starts):
            return word, twin
    return None


def _beside(columns: Mapping[str, Column], sides: tuple[str, str]) -> dict[str, Column]:
    return {name: cells for name, cells in columns.items() if name not in sides and not is_unnamed(name)}


def _verdict_columns(columns: Mapping[str, Column], sides: tuple[str, str]) -> list[str]:
    """Those that could be `winner` as they are, with any whose heading says so first."""
    names = [name for name, cells in _beside(columns, sides).items() if _unknown_words(cells, columns, sides).empty]
    return sorted(names, key=lambda name: not _OUTCOME.search(name))


def _coded_outcome(columns: Mapping[str, Column], sides: tuple[str, str]) -> tuple[dict[str, str], list[str]]:
    """Our names for the columns that give the outcome, and the flags for any codes. Both are empty if none does."""
    others = _beside(columns, sides)
    scores = _scores(others)
    if scores:
        kind = "wins" if _TALLY.search(scores[0]) else "score"
        return {f"{kind}_a": scores[0], f"{kind}_b": scores[1]}, []
    for name, cells in others.items():
        codes = suggest_flags(cells.dropna().unique(), _unknown_words(cells, columns, sides).unique().tolist())
        if len(codes) > 1 and (_OUTCOME.search(name) or len(others) == 1):
            return {"winner": name}, codes
    return {}, []


def _unknown_words(cells: Column, columns: Mapping[str, Column], sides: tuple[str, str]) -> Column:
    """The cells that are neither a side's name nor a word for an outcome."""
    words = cells[(cells != columns[sides[0]]) & (cells != columns[sides[1]])].dropna()
    return words[[usual_code(word, sides) == UNKNOWN for word in words]]


def _scores(columns: Mapping[str, Column]) -> tuple[str, str] | None:
    """The first two columns of numbers that have twin headings which speak of scores."""
    numeric = [name for name, cells in columns.items() if _SCORE.search(name) and _is_numeric(cells)]
    for pair in combinations(numeric, 2):
        for first, second in (pair, pair[::-1]):
            if _twin_words(first, second):
                return first, second
    return None


def _is_numeric(cells: Column) -> bool:
    values, _ = numbers("", cells.dropna())
    return bool(np.isfinite(values).mean() >= _NEARLY_ALL)
