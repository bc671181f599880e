"""Chooses the votes that count, and accounts for all the others."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from ranking.board.settings import BothBad, Settings
from ranking.errors import InputError
from ranking.logs.columns import STYLE
from ranking.logs.times import times
from ranking.logs.values import Column, lookup
from ranking.logs.votelog import with_reasons
from ranking.methods.comparisons import TIE, Bools, Comparisons, renumber, sums

MAX_MODELS = 5000


class NoVotesError(InputError):
    """The log was read, and has no vote that counts."""


@dataclass(frozen=True, eq=False)
class Selection:
    table: pd.DataFrame  # the rows that count
    names: list[str]  # of their models, by number
    votes: Comparisons  # the same rows
    excluded: dict[str, int]

    @property
    def used(self) -> int:
        return int(self.votes.count.sum())


def select(table: pd.DataFrame, settings: Settings) -> Selection:
    if table.empty:
        raise NoVotesError("There are no votes to rank yet.")
    reasons = with_reasons(pd.Categorical(table["excluded"]), slices(table, settings) | _unusable(table, settings))
    count = table["count"].to_numpy()
    totals = sums(reasons.codes + 1, count, len(reasons.categories) + 1)[1:]
    excluded = {reason: int(total) for reason, total in sorted(zip(reasons.categories, totals, strict=True)) if total}
    counts = reasons.isna() & (count > 0)
    if not counts.any():
        found = f" Left out: {describe_exclusions(excluded)}." if excluded else ""
        raise NoVotesError(f"There are no votes to rank.{found}")
    table = table if counts.all() else table[counts].reset_index(drop=True)

    models = table["model_a"].cat.categories
    present, sides = renumber(np.concatenate([table[f"model_{side}"].cat.codes for side in "ab"]), len(models))
    if len(present) > MAX_MODELS:
        raise InputError(f"The log has {len(present):,} models, and the limit is {MAX_MODELS:,}. Are those names?")
    a, b = np.split(sides, 2)
    outcome = np.minimum(table["winner"].cat.codes.to_numpy(), TIE)
    votes = Comparisons(len(present), a, b, outcome, table["count"].to_numpy())
    return Selection(table, models[present].tolist(), votes, excluded)


def describe_exclusions(excluded: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in excluded.items())


def slices(table: pd.DataFrame, settings: Settings) -> dict[str, Bools]:
    """The rows outside the category, language and dates that were asked for."""
    outside = {}
    for name, wanted in {"category": settings.category, "language": settings.language}.items():
        if wanted:
            values = pd.Categorical(require(table, name, f"--{name}"))
            matches = lookup(values, lambda value: value.casefold() == wanted.strip().casefold(), False)  # noqa: B023
            if not matches.any():
                raise NoVotesError(
                    f'No vote has the {name} "{wanted}". There are: {", ".join(sorted(values.categories)[:30])}.'
                )
            outside[f"other_{name}"] = ~matches
    if settings.since or settings.until:
        time = require(table, "time", "--since" if settings.since else "--until")
        within = time.notna()
        outside["undated"] = ~within.to_numpy()
        if settings.since:
            within &= time >= period("--since", settings.since)[0]
        if settings.until:
            within &= time < period("--until", settings.until)[1]
        outside["outside_dates"] = ~within.to_numpy()
    return outside


def require(table: pd.DataFrame, name: str, flag: str) -> Column:
    if not has(table, name):
        raise InputError(
            f"{flag} needs a {name} column, and the log has none. If it has another name, pass --column {name}=NAME."
        )
    return table[name]


def has(table: pd.DataFrame, name: str) -> bool:
    return name in table and bool(table[name].notna().any())


def _unusable(table: pd.DataFrame, settings: Settings) -> dict[str, Bools]:
    reasons = {}
    if settings.both_bad == BothBad.DROP:
        reasons["both_bad"] = (table["winner"] == "both_bad").to_numpy()
    if settings.style_control:
        reasons["no_style_counts"] = table[[name for name in STYLE if has(table, name)]].isna().any(axis=1).to_numpy()
    return reasons


def period(flag: str, value: str | date) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The start and end of a year, month, day or moment."""
    text = str(value).strip()
    year, month = re.fullmatch(r"\d{4}", text), re.fullmatch(r"\d{4}[-/]\d\d?|[A-Za-z]+\.? \d{4}", text)
    parsed, fault = times(flag, pd.Series([f"{text}-01-01" if year else text]))
    if pd.isna(start := parsed[0]):
        raise InputError(f'{flag} "{value}" {fault.problem}.')
    moment = re.search(r"\d:\d|T\d|^\d{9,}", text)
    length: dict[str, Any] = {"years" if year else "months" if month else "microseconds" if moment else "days": 1}
    return start, start + pd.DateOffset(**length)
