"""Reads benchmark scores: a table by model, or lm-evaluation-harness's result files."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ranking.errors import InputError
from ranking.logs.tables.table import UTF8
from ranking.opinions.benchmark_tables import ScoreTable, read_score_table
from ranking.wording import listed

_LOWER_IS_BETTER = re.compile(
    r"perplexity|bits_per_byte|(^|[\W_])(rank|ppl|bpb|loss|wer|ter|error|brier|toxicity)($|[\W_])", re.IGNORECASE
)
_MODEL_ARGUMENT = re.compile(r"""\b(?:pretrained|model)(?:=|': ')([^,']+)""")  # in a string or a printed dict
_MOST_LISTED = 20
_MAX_HARNESS_BYTES = 64 * 2**20  # a larger file is a vote log, and too slow to parse only to find that out


class _Result(NamedTuple):
    """One model's score on one benchmark."""

    model: str
    benchmark: str
    score: float
    error: float  # the standard error, or 0 if none is given
    higher_is_better: bool


class Scores(NamedTuple):
    table: pd.DataFrame  # model, benchmark, score, error and higher_is_better: a row for each model and benchmark
    warnings: list[str]


def read_benchmarks(paths: Sequence[str | Path], encoding: str = UTF8) -> Scores:
    """Reads files and folders of scores. Of two results for one model and benchmark, the later file's stands."""
    results: list[_Result] = []
    warnings = []
    for file in (file for path in paths for file in _files_at(Path(path))):
        document = _harness_document(file)
        if document:
            results.extend(_harness_results(file, document))
            continue
        table = read_score_table(file, encoding)
        results.extend(_table_results(table))
        if table.passed_over:
            warnings.append(f"Passed over in {file.name}, as text: {listed(table.passed_over, _MOST_LISTED)}.")
    scores = pd.DataFrame(results, columns=list(_Result._fields))
    return Scores(scores.drop_duplicates(["model", "benchmark"], keep="last"), warnings)


def is_benchmark_file(path: Path, encoding: str) -> bool:
    """Whether the file is the harness's, or a table with at least one score."""
    try:
        read_benchmarks([path], encoding)
    except InputError:
        return False
    return True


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


def _table_results(table: ScoreTable) -> Iterator[_Result]:
    for model, benchmark, score in table.scores[["model", "benchmark", "score"]].itertuples(index=False):
        yield _Result(model, benchmark, score, error=0.0, higher_is_better=not _LOWER_IS_BETTER.search(benchmark))
