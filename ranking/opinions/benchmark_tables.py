"""Reads a table of benchmark scores: a column for each benchmark, or the columns `benchmark` and `score`."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ranking.errors import InputError
from ranking.logs.rows import InvalidRows, without_filler
from ranking.logs.tables.files import read_table
from ranking.logs.tables.table import MissingColumnError, Query, Table, is_unnamed, listed_keys
from ranking.logs.values import Column, Fault, labels, numbers, optional_labels

_MODEL_COLUMNS = ("model", "model_name", "name")
_DESCRIPTIVE = {"provider", "family", "licence", "license", "organization", "date", "notes"}
_NO_SCORE = ["-", "–", "—"]


@dataclass(frozen=True, eq=False)
class ScoreTable:
    scores: pd.DataFrame  # model, benchmark and score
    passed_over: list[str]  # the headings of the columns that hold text


def read_score_table(path: Path, encoding: str) -> ScoreTable:
    """Raises `InputError` for a faulty row, and for a table with no score."""
    table = _with_models_first(path, encoding)
    frame = without_filler(table.frame, header=list(table.frame.columns[:1]))
    if frame.empty:
        raise InputError(f"{path} has no rows below its header.")
    file_rows = frame.index
    frame = frame.rename(columns={frame.columns[0]: "model"}).reset_index(drop=True)
    is_long = "benchmark" in frame and "score" in frame

    names = pd.DataFrame({name: labels(frame[name]) for name in (["model", "benchmark"] if is_long else ["model"])})
    faults = [Fault(names.duplicated().to_numpy(), "model", names["model"], "is listed twice")]
    faults += [Fault(names[name].isna().to_numpy(), name, names[name], "is empty") for name in names.columns]
    found = []
    passed_over = []
    for column in ["score"] if is_long else filter(_may_hold_scores, frame.columns[1:]):
        cells = _bare_numbers(frame[column])
        values, fault = numbers(column, cells)
        if _is_text(cells):
            passed_over.append(table.headings[column])
        else:
            faults.append(fault)
            found.append(pd.DataFrame({"benchmark": column, **names.astype("str"), "score": values}))
    invalid = InvalidRows()
    invalid.add(table, file_rows, faults)
    invalid.refuse(table.name, can_skip=False)
    if not any(np.isfinite(scores["score"]).any() for scores in found):
        raise InputError(f"{path} has no column of scores among: {listed_keys(table.headings)}.")
    return ScoreTable(pd.concat(found).dropna(subset="score"), passed_over)


def _with_models_first(path: Path, encoding: str) -> Table:
    """The table's columns, starting with the models'. That one needs no heading if it is the first."""
    try:
        return read_table(path, Query(_choose_columns, encoding, view="model_log"))
    except MissingColumnError:
        table = read_table(path, Query(encoding=encoding, view="model_log"))
        first = table.frame.columns[0]
        if not is_unnamed(first) or not _is_text(table.frame[first]):
            raise
        return table


def _choose_columns(keys: Collection[str]) -> list[str]:
    model = next((name for name in _MODEL_COLUMNS if name in keys), None)
    others = [name for name in keys if name != model and _may_hold_scores(name)]
    if model is None or not others:
        raise MissingColumnError("a table of benchmarks needs a model column and a column of scores.")
    return [model, *others]


def _may_hold_scores(column: str) -> bool:
    return column not in _DESCRIPTIVE and not is_unnamed(column)


def _is_text(cells: Column) -> bool:
    """Whether most cells are more than digits and their marks. In a column of scores, such a cell is a fault."""
    filled = pd.Series(optional_labels(cells)).dropna().astype("str")
    is_number = filled.str.fullmatch(r"[-+−]?[\d.,'’ ]+([eE][-+]?\d+)?")
    return bool(2 * is_number.sum() < len(filled))


def _bare_numbers(column: Column) -> Column:
    """The cells without their per cent signs. A dash is a missing score."""
    return column.astype("str").str.strip(" %").replace(_NO_SCORE, None)
