"""Reads times, in UTC unless they say otherwise."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from ranking.logs.values import MISSING, Column, Fault

_DAY_AND_MONTH = r"^(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4}|\d{2})(?!\d)"
_COMPACT = r"(199|20\d)\d(0[1-9]|1[0-2])[0-3]\d([0-2]\d[0-5]\d([0-5]\d)?)?(\.0)?"  # 20260131, 20260131120000
_SPREADSHEET_DAYS = (36_526, 73_051)  # the years 2000 to 2099
_SPREADSHEET_EPOCH = 25_569
_UTC = pd.DatetimeTZDtype("us", "UTC")


def times(name: str, column: Column) -> tuple[Column, Fault]:
    problem = "is not a time: write it like 2026-01-31 or 2026-01-31T12:00:00Z"
    if pd.api.types.is_datetime64_any_dtype(column):
        return pd.to_datetime(column, utc=True).astype(_UTC), Fault(np.zeros(len(column), bool), name, column, problem)
    text = column.astype("str").str.strip()
    with suppress(pa.ArrowInvalid):  # the quick way, for a clean column
        return times(name, pa.array(text).cast(pa.timestamp("us", "UTC")).to_pandas().set_axis(column.index))
    text = text.mask(text.str.lower().isin(MISSING))
    numeric = text.str.fullmatch(r"\d+([.,]\d*)?([eE]\+?\d+)?", na=False)
    compact = text.str.fullmatch(_COMPACT, na=False)
    text, numeric = text.mask(compact, text.str.removesuffix(".0")), numeric & ~compact
    parsed = pd.to_datetime(text.mask(numeric), format="ISO8601", utc=True, errors="coerce").astype(_UTC)
    if numeric.any():
        parsed[numeric] = _from_number(text[numeric].str.replace(",", ".").astype("float64[pyarrow]").astype(float))
    spelt = parsed.isna() & text.notna() & ~numeric
    if spelt.any():
        parsed[spelt], ambiguous = _from_words(text[spelt])
        if ambiguous:
            problem = "could have its day or its month first: write it like 2026-01-31"
    return parsed, Fault((parsed.isna() & text.notna()).to_numpy(), name, column, problem)


def _from_number(values: Column) -> Column:
    """Unix time in seconds or finer units, told apart by size, or a spreadsheet's count of days."""
    if values.between(*_SPREADSHEET_DAYS).all():
        seconds = ((values - _SPREADSHEET_EPOCH) * 86_400).round()
    else:
        seconds = values / np.select([values > 1e17, values > 1e14, values > 1e11], [1e9, 1e6, 1e3], 1.0)
    micro = (seconds.where(seconds < 1e11) * 1e6).round().astype("Int64")
    return pd.to_datetime(micro, unit="us", utc=True).astype(_UTC)


def _from_words(text: Column) -> tuple[Column, bool]:
    """Whether 03/04 is March or April is settled by the column's other dates, or left unread."""
    parts = text.str.extract(_DAY_AND_MONTH).astype(float)
    day_first = bool((parts[0] > 12).any() or text.str.match(r"\d{1,2}\. ?\d{1,2}\.").any())
    month_first = bool((parts[1] > 12).any())
    unclear = parts[0].notna() & (parts[0] != parts[1]) & (day_first == month_first)
    complete = parts[0].notna() | text.str.contains(r"\d{4}|[A-Za-z]{3}-\d\d\b")  # else a parser supplies the year
    year_first = text.str.match(r"\d{4}")
    # To dateutil, UTC+2 is two hours behind UTC, as in POSIX. Nobody who types it means that.
    text = text.str.replace(re.compile(r"(?:UTC|GMT)(?=[+-]\d)"), "", regex=True).mask(unclear | ~complete)
    parsed = pd.Series(pd.NaT, text.index, _UTC)
    with warnings.catch_warnings(action="ignore"):
        for rows, swap in ((year_first, False), (~year_first, day_first)):
            parsed[rows] = pd.to_datetime(text[rows], format="mixed", dayfirst=swap, utc=True, errors="coerce").astype(
                _UTC
            )
    return parsed, bool(unclear.any())
