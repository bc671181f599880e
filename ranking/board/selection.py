"""Chooses the votes that count, and accounts for all the others."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from ranking.board.settings import BothBad, Settings
from ranking.errors import InputError
from ranking.logs.columns import STYLE
from ranking.logs.times import times
from ranking.logs.values import Column, lookup
from ranking.logs.verdicts import with_reasons
from ranking.methods.comparisons import TIE, Bools, Comparisons, Floats, renumber, sums

MAX_MODELS = 5000
_MOST_VALUES_LISTED = 30

_YEAR = re.compile(r"\d{4}")
_MONTH = re.compile(r"\d{4}[-/]\d\d?|[A-Za-z]+\.? \d{4}")  # 2026-01 or Jan 2026
_MOMENT = re.compile(r"\d:\d|T\d|^\d{9,}")  # a time of day, or Unix time


class NoVotesError(InputError):
    """The log was read, and has no vote that counts."""


@dataclass(frozen=True, eq=False)
class Selection:
    """The votes that count, as a table and as arrays, and how many do not."""

    table: pd.DataFrame  # the rows that count
    names: list[str]  # of their models, by number
    votes: Comparisons  # the same rows
    excluded: dict[str, int]  # votes, by reason

    @property
    def used(self) -> int:
        """How many votes count. One row may stand for many."""
        return int(self.votes.count.sum())


def select(table: pd.DataFrame, settings: Settings) -> Selection:
    """Keeps the rows of a log that count under these settings. Raises `NoVotesError` if none does."""
    if table.empty:
        raise NoVotesError("There are no votes to rank yet.")
    reasons = with_reasons(pd.Categorical(table["excluded"]), slices(table, settings) | _unusable(table, settings))
    count = table["count"].to_numpy()
    excluded = _votes_by_reason(reasons, count)
    kept = reasons.isna() & (count > 0)
    if not kept.any():
        left_out = f" Left out: {describe_exclusions(excluded)}." if excluded else ""
        raise NoVotesError(f"There are no votes to rank.{left_out}")
    if not kept.all():
        table = table[kept].reset_index(drop=True)
    names, votes = _as_comparisons(table)
    return Selection(table=table, names=names, votes=votes, excluded=excluded)


def _votes_by_reason(reasons: pd.Categorical, count: Floats) -> dict[str, int]:
    # A row without a reason has the code -1, so its votes land in the first total.
    totals = sums(reasons.codes + 1, count, len(reasons.categories) + 1)[1:]
    return {reason: int(total) for reason, total in sorted(zip(reasons.categories, totals, strict=True)) if total}


def _as_comparisons(table: pd.DataFrame) -> tuple[list[str], Comparisons]:
    """The names of the models that have votes, and the rows as arrays in which those models are numbered from 0."""
    models = table["model_a"].cat.categories
    present, sides = renumber(np.concatenate([table["model_a"].cat.codes, table["model_b"].cat.codes]), len(models))
    if len(present) > MAX_MODELS:
        raise InputError(f"The log has {len(present):,} models, and the limit is {MAX_MODELS:,}. Are those names?")
    a, b = np.split(sides, 2)
    outcome = np.minimum(table["winner"].cat.codes.to_numpy(), TIE)  # "both bad" comes last, and counts as a tie
    votes = Comparisons(models=len(present), a=a, b=b, outcome=outcome, count=table["count"].to_numpy())
    return models[present].tolist(), votes


def describe_exclusions(excluded: dict[str, int]) -> str:
    """Words the counts of votes left out, as in "1,200 other language, 3 undated"."""
    return ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in excluded.items())


def slices(table: pd.DataFrame, settings: Settings) -> dict[str, Bools]:
    """Marks the rows outside the category, language and dates that were asked for, by reason."""
    outside = {}
    if settings.category:
        outside["other_category"] = ~_matching(table, "category", settings.category)
    if settings.language:
        outside["other_language"] = ~_matching(table, "language", settings.language)
    if settings.since or settings.until:
        outside |= _outside_dates(table, settings)
    return outside


def _matching(table: pd.DataFrame, name: str, wanted: str) -> Bools:
    """Marks the rows with the wanted value in this column, whatever its case. Raises `NoVotesError` if none has it."""
    values = pd.Categorical(require(table, name, f"--{name}"))
    folded = wanted.strip().casefold()
    matches = lookup(values, lambda value: value.casefold() == folded, False)
    if not matches.any():
        known = ", ".join(sorted(values.categories)[:_MOST_VALUES_LISTED])
        raise NoVotesError(f'No vote has the {name} "{wanted}". There are: {known}.')
    return matches


def _outside_dates(table: pd.DataFrame, settings: Settings) -> dict[str, Bools]:
    time = require(table, "time", "--since" if settings.since else "--until")
    within = time.notna()
    undated = ~within.to_numpy()
    if settings.since:
        start, _ = period("--since", settings.since)
        within &= time >= start
    if settings.until:
        _, end = period("--until", settings.until)
        within &= time < end
    return {"undated": undated, "outside_dates": ~within.to_numpy()}


def require(table: pd.DataFrame, name: str, flag: str) -> Column:
    """The column of this name. If it is absent or empty, raises an `InputError` that says `flag` needs it."""
    if not has(table, name):
        raise InputError(
            f"{flag} needs a {name} column, and the log has none. If it has another name, pass --column {name}=NAME."
        )
    return table[name]


def has(table: pd.DataFrame, name: str) -> bool:
    """Whether the table has this column, with a value in at least one row."""
    return name in table and bool(table[name].notna().any())


def _unusable(table: pd.DataFrame, settings: Settings) -> dict[str, Bools]:
    """Marks the rows that the fit cannot use under these settings, by reason."""
    reasons = {}
    if settings.both_bad == BothBad.DROP:
        reasons["both_bad"] = (table["winner"] == "both_bad").to_numpy()
    if settings.style_control:
        columns = [name for name in STYLE if has(table, name)]
        reasons["no_style_counts"] = table[columns].isna().any(axis=1).to_numpy()
    return reasons


def period(flag: str, value: str | date) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The start of the year, month, day or moment that `value` names, and the start of the next.

    If it names none, raises an `InputError` that blames `flag`.
    """
    text = str(value).strip()
    if _YEAR.fullmatch(text):
        text = f"{text}-01-01"  # alone, it would be read as Unix time
        length = pd.DateOffset(years=1)
    elif _MONTH.fullmatch(text):
        length = pd.DateOffset(months=1)
    elif _MOMENT.search(text):
        length = pd.DateOffset(microseconds=1)
    else:
        length = pd.DateOffset(days=1)

    parsed, fault = times(flag, pd.Series([text]))
    start = parsed[0]
    if pd.isna(start):
        raise InputError(f'{flag} "{value}" {fault.problem}.')
    return start, start + length
