"""Reads benchmark scores: a table by model, or lm-evaluation-harness's result files."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ranking.errors import InputError
from ranking.logs.files import EVERY_COLUMN, read_table
from ranking.logs.rows import invalid_rows, without_filler
from ranking.logs.table import MissingColumnError
from ranking.logs.values import Column, Fault, labels, numbers
from ranking.methods.comparisons import Floats

_LOWER_IS_BETTER = re.compile(
    r"perplexity|bits_per_byte|(^|[\W_])(ppl|bpb|loss|wer|ter|error|brier|toxicity)($|[\W_])", re.IGNORECASE
)
_MODEL_ARGUMENT = re.compile(r"""\b(?:pretrained|model)(?:=|': ')([^,']+)""")  # in a string or a printed dict
_DESCRIPTIVE = {"provider", "family", "licence", "license", "organization", "date", "notes"}
_NO_SCORE = ["-", "–"]
_MAX_HARNESS_BYTES = 64 * 2**20  # a larger file is a vote log, and too slow to parse only to find that out


class _Result(NamedTuple):
    """One model's score on one benchmark."""

    model: str
    benchmark: str
    score: float
    error: float  # the standard error, or 0 if none is given
    higher_is_better: bool


def read_benchmarks(paths: Sequence[str | Path]) -> pd.DataFrame:
    """Reads files and folders of scores into the columns model, benchmark, score, error and higher_is_better.

    There is one row for each model and benchmark. Of two results for one, the later file's stands.
    """
    results: list[_Result] = []
    for path in paths:
        for file in _files_at(Path(path)):
            document = _harness_document(file)
            results.extend(_harness_results(file, document) if document else _table_results(file))
    scores = pd.DataFrame(results, columns=list(_Result._fields))
    return scores.drop_duplicates(["model", "benchmark"], keep="last")


def is_benchmark_file(path: Path) -> bool:
    """Whether the file is the harness's, or a table with at least one score."""
    if _harness_document(path):
        return True
    try:
        return next(_table_results(path), None) is not None
    except InputError:
        return False


def _files_at(path: Path) -> list[Path]:
    """The file itself, or the harness's result files anywhere in a folder."""
    if not path.is_dir():
        return [path]
    files = sorted(path.rglob("results*.json"))
    if not files:
        raise InputError(f"{path} holds no results*.json file from lm-evaluation-harness.")
    return files


def _harness_document(path: Path) -> dict[str, Any] | None:
    """The file's JSON, if it is a result file of the harness."""
    try:
        if path.suffix.lower() != ".json" or path.stat().st_size >= _MAX_HARNESS_BYTES:
            return None
        document = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None  # the table reader says what is wrong
    if isinstance(document, dict) and isinstance(document.get("results"), dict):
        return document
    return None


def _harness_results(path: Path, document: dict[str, Any]) -> Iterator[_Result]:
    """A result for each metric of each task."""
    model = _harness_model(path, document)
    groups = document.get("group_subtasks") or {}
    subtasks = {task for tasks in groups.values() for task in tasks}
    directions = document.get("higher_is_better") or {}
    for task, entries in document["results"].items():
        if task in subtasks and document.get("groups"):  # the group's own score stands for them
            continue
        for name, value in entries.items():
            metric, comma, answer_filter = name.partition(",")  # as in "exact_match,strict-match"
            is_metric = bool(comma) and not metric.endswith("_stderr")
            is_number = isinstance(value, int | float)
            if not (is_metric and is_number and np.isfinite(value)):
                continue
            benchmark = f"{task} {metric}"
            if answer_filter != "none":
                benchmark += f" ({answer_filter})"
            error = entries.get(f"{metric}_stderr,{answer_filter}")
            higher_is_better = directions.get(task, {}).get(metric)
            if higher_is_better is None:
                higher_is_better = not _LOWER_IS_BETTER.search(metric)
            yield _Result(
                model=model,
                benchmark=benchmark,
                score=float(value),
                error=error if isinstance(error, int | float) else 0.0,
                higher_is_better=higher_is_better,
            )


def _harness_model(path: Path, document: dict[str, Any]) -> str:
    """The model that a result file names, or failing that, the one in the arguments of its run."""
    arguments = str((document.get("config") or {}).get("model_args"))
    in_arguments = _MODEL_ARGUMENT.search(arguments)
    model: str | None = document.get("model_name")
    if model:
        return model
    if in_arguments:
        return in_arguments[1]
    raise InputError(f"{path} does not say which model it is for: it has no model_name.")


def _table_results(path: Path) -> Iterator[_Result]:
    """The results in a table that has a column for each benchmark, or the columns `benchmark` and `score`."""
    names, scores = _read_scores(path)
    for column, values in scores.items():
        benchmarks = names.get("benchmark", [column] * len(names))
        for model, benchmark, score in zip(names["model"], benchmarks, values, strict=True):
            if np.isfinite(score):
                higher_is_better = not _LOWER_IS_BETTER.search(benchmark)
                yield _Result(model, benchmark, score, error=0.0, higher_is_better=higher_is_better)


def _read_scores(path: Path) -> tuple[pd.DataFrame, dict[str, Floats]]:
    """A table's `model` column, with `benchmark` if it has one, and its columns of scores. Refuses a faulty row."""
    table = read_table(path, _choose_columns, EVERY_COLUMN, view="model_log")
    frame = without_filler(table.frame, header=["model"])
    file_rows = frame.index
    frame = frame.reset_index(drop=True)

    names = pd.DataFrame({column: labels(frame[column]) for column in ("model", "benchmark") if column in frame})
    faults = [Fault(names.duplicated().to_numpy(), "model", names["model"], "is listed twice")]
    faults += [Fault(names[column].isna().to_numpy(), column, names[column], "is empty") for column in names.columns]
    scores = {}
    for column in frame.columns.drop(names.columns):
        scores[column], fault = numbers(column, _bare_numbers(frame[column]))
        faults.append(fault)
    invalid_rows(table, file_rows, faults, skip=None)
    return names, scores


def _choose_columns(keys: Collection[str]) -> list[str]:
    named = [key for key in keys if key]
    if "model" not in named or set(named) == {"model"}:
        raise MissingColumnError("a table of benchmarks needs a model column and a column of scores.")
    if "benchmark" in named and "score" in named:
        return ["model", "benchmark", "score"]
    return ["model", *(key for key in named if key != "model" and key not in _DESCRIPTIVE)]


def _bare_numbers(column: Column) -> Column:
    """The cells without their per cent signs. A dash is a missing score."""
    return column.astype("str").str.strip(" %").replace(_NO_SCORE, None)
