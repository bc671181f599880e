"""Reads a table of benchmark scores: a column for each benchmark, or the columns `benchmark` and `score`."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ranking.errors import InputError
from ranking.logs.rows import InvalidRows, without_filler
from ranking.logs.tables.files import read_table
from ranking.logs.tables.table import MissingColumnError, Query, Table, is_unnamed, key, listed_keys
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
            found.append(
                pd.DataFrame({"benchmark": _benchmark_name(column, table), **names.astype("str"), "score": values})
            )
    invalid = InvalidRows()
    invalid.add(table, file_rows, faults)
    invalid.refuse(table.name, can_skip=False)
    if not any(np.isfinite(scores["score"]).any() for scores in found):
        raise InputError(f"{path} has no column of scores among: {listed_keys(table.headings)}.")
    return ScoreTable(pd.concat(found).dropna(subset="score"), passed_over)


def _with_models_first(path: Path, encoding: str) -> Table:
    """The table's columns, starting with the models'. That one needs no heading, as where it was pandas's index."""
    try:
        return read_table(path, Query(_choose_columns, encoding, view="model_log"))
    except MissingColumnError:
        table = read_table(path, Query(encoding=encoding, view="model_log"))
        frame = table.frame
        for column in filter(is_unnamed, frame.columns):
            if frame.empty or _is_text(frame[column]):
                return replace(table, frame=frame[[column, *frame.columns.drop(column)]])
        raise


def _benchmark_name(column: str, table: Table) -> str:
    """The column's key, or its heading where keys would not tell two apart, as with HumanEval and HumanEval+."""
    heading = table.headings[column]
    namesakes = [other for other in table.headings.values() if key(other) == key(heading)]
    if namesakes.count(heading) > 1:
        raise InputError(f'{table.name} has two columns of scores named "{heading}". Rename one.')
    return column if len(namesakes) == 1 else heading


def _choose_columns(keys: Collection[str]) -> list[str]:
    model = next((name for name in _MODEL_COLUMNS if name in keys), None)
    others = [name for name in keys if name != model and _may_hold_scores(name)]
    if model is None or not others:
        raise MissingColumnError("a table of benchmarks needs a model column and a column of scores.")
    return [model, *others]


def _may_hold_scores(column: str) -> bool:
    return column not in _DESCRIPTIVE and not is_unnamed(column)


def _is_text(cells: Column) -> bool:
    """Whether most cells are no number, however it were read. In a column of scores, such a cell is a fault."""
    filled = pd.Series(optional_labels(cells)).dropna().astype("str")
    values, _ = numbers("", filled)
    is_number = np.isfinite(values) | filled.str.fullmatch(r"\d{1,3},\d{3}")
    return bool(2 * is_number.sum() < len(filled))


def _bare_numbers(column: Column) -> Column:
    """The cells without their per cent signs. A dash is a missing score."""
    return column.astype("str").str.strip(" %").replace(_NO_SCORE, None)
