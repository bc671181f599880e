"""Reads the values in a column, however they were typed. Each distinct value is read once."""

import ast
import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from ranking.logs.table import key
from ranking.methods.comparisons import Bools, Floats

Column: TypeAlias = "pd.Series[Any]"

MISSING = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "\\n"}  # but never in a name
_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "1_0"], 1.0) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0_0"], 0.0
)
_GROUPED = re.compile(r"\d{1,3}(?:([,.'’\s])\d{3})(?:\1\d{3})*")
_SPACED_QUOTES = re.compile(r'\s+"(.*)"\s*', re.DOTALL)
_GUARDED_FORMULA = re.compile(r"'(?='*[-=+@])")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff")) | {0xA0: " "}


@dataclass(frozen=True, eq=False)
class Fault:
    """Rows whose value cannot be read."""

    rows: Bools
    column: str
    values: Column
    problem: str


def is_missing(value: object) -> bool:
    return value is None or value is pd.NA or value is pd.NaT or (isinstance(value, float) and value != value)


def label(value: object) -> str:
    """A cell as tidy text: empty if it is missing, and "7" where a library made 7.0 of an id."""
    if not isinstance(value, str):
        if is_missing(value):
            return ""
        if isinstance(value, bytes):
            return label(value.decode(errors="replace"))
        return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
    if value.isascii() and value[:1].isalnum():
        return value.rstrip()
    if quoted := _SPACED_QUOTES.fullmatch(value):  # a space after the separator hides quotes from a CSV parser
        value = quoted[1]
    text = unicodedata.normalize("NFC", value.translate(_INVISIBLE)).strip()
    return text[1:] if _GUARDED_FORMULA.match(text) else text


def labels(column: Column, tidy: Callable[[str], str] = str) -> pd.Categorical:
    """Tidy text, in which an empty cell is missing."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # lists or objects, which cannot be hashed
        codes, distinct = pd.factorize(column.map(label))
    recode, categories = pd.factorize(np.array([tidy(label(value)) or None for value in distinct.tolist()], object))
    return pd.Categorical.from_codes(np.append(recode, -1).astype(np.int32)[codes], pd.Index(categories, dtype="str"))


def optional_labels(column: Column) -> pd.Categorical:
    return labels(column, lambda text: "" if text.lower() in MISSING else text)


def lookup(values: "pd.Categorical[Any]", meaning: Callable[[str], Any], missing: Any) -> np.ndarray[Any, Any]:
    """Every row's `meaning`."""
    return np.take([*map(meaning, values.categories.tolist()), missing], values.codes)


def flags(name: str, column: Column) -> tuple[Floats, Fault]:
    """1, 0 or NaN."""
    text = optional_labels(column)
    values = lookup(text, lambda word: _FLAGS.get(key(word), np.nan), np.nan)
    return values, Fault(np.isnan(values) & ~text.isna(), name, column, "is not true or false")


def numbers(name: str, column: Column, whole: bool = False) -> tuple[Floats, Fault]:
    """NaN where a cell is empty. A `whole` quantity may have its thousands marked; any other, a decimal comma."""
    problem = "is not a number, or is not clearly one: write it with digits and at most a decimal point"
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(float, na_value=np.nan)
        return values, Fault(np.isinf(values), name, column, problem)
    if not whole and isinstance(column.dtype, pd.StringDtype):
        with suppress(pa.ArrowInvalid):  # the quick way, for a clean column of many distinct values
            return numbers(name, pd.Series(pa.array(column).cast(pa.float64()).to_numpy(zero_copy_only=False)))
    text = optional_labels(column)
    values = lookup(text, lambda cell: _number(cell, whole), np.nan)
    return values, Fault(~np.isfinite(values) & ~text.isna(), name, column, problem)


def _number(text: str, whole: bool) -> float:
    if (grouped := _GROUPED.fullmatch(text)) and not text.startswith("0"):
        once = text.count(grouped[1]) == 1
        if once and grouped[1] == ("." if whole else ","):
            return np.nan  # a count of 1.000, or a score of 1,234, could be read either way
        if not (once and grouped[1] == "."):
            return float(text.replace(grouped[1], ""))
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.nan


def nested(cell: object) -> Any:
    """A list or mapping, whether the file kept it as one, as JSON, or as Python prints it. Else None."""
    if isinstance(cell, Mapping | list):
        return cell
    if isinstance(cell, np.ndarray | tuple):
        return list(cell)
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(cell.strip())
    return None


def field(cell: object, *path: str | int) -> Any:
    """What lies along a path into a nested cell, or None."""
    for step in path:
        try:
            cell = nested(cell)[step]
        except (TypeError, LookupError):
            return None
    return cell
