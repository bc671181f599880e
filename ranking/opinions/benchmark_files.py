"""Reads benchmark scores: a table by model, or lm-evaluation-harness's result files."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ranking.errors import InputError
from ranking.logs.files import EVERY_COLUMN, read_table
from ranking.logs.table import MissingColumnError
from ranking.logs.values import Fault, labels, numbers
from ranking.logs.votelog import invalid_rows, without_filler

_LOWER_IS_BETTER = re.compile(
    r"perplexity|bits_per_byte|(^|[\W_])(ppl|bpb|loss|wer|ter|error|brier|toxicity)($|[\W_])", re.I
)
_COLUMNS = ["model", "benchmark", "score", "error", "higher_is_better"]
_DESCRIPTIVE = {"provider", "family", "licence", "license", "organization", "date", "notes"}


def read_benchmarks(paths: Sequence[str | Path]) -> pd.DataFrame:
    """One row for each model and benchmark. Of two results for one, the later file's stands."""
    rows: list[tuple[Any, ...]] = []
    for path in map(Path, paths):
        found = sorted(path.rglob("results*.json")) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} holds no results*.json file from lm-evaluation-harness.")
        for file in found:
            rows += _harness(file, document) if (document := _harness_document(file)) else _table(file)
    return pd.DataFrame(rows, columns=_COLUMNS).drop_duplicates(["model", "benchmark"], keep="last")


def is_benchmark_file(path: Path) -> bool:
    with suppress(InputError):
        return bool(_harness_document(path) or next(_table(path), None))
    return False


def _harness_document(path: Path) -> dict[str, Any] | None:
    try:
        document = (
            json.loads(path.read_bytes()) if path.suffix.lower() == ".json" and path.stat().st_size < 1 << 26 else None
        )
    except (OSError, ValueError, RecursionError):
        return None  # the table reader says what is wrong
    return document if isinstance(document, dict) and isinstance(document.get("results"), dict) else None


def _harness(path: Path, document: dict[str, Any]) -> Iterator[tuple[Any, ...]]:
    arguments = re.search(
        r"""\b(?:pretrained|model)(?:=|': ')([^,']+)""", str(document.get("config", {}).get("model_args"))
    )
    if not (model := document.get("model_name") or (arguments and arguments[1])):
        raise InputError(f"{path} does not say which model it is for: it has no model_name.")
    parts = {task for tasks in (document.get("group_subtasks") or {}).values() for task in tasks}
    for task, results in document["results"].items():
        if task in parts and document.get("groups"):  # the group's own score stands for them
            continue
        for name, value in results.items():
            metric, comma, kind = name.partition(",")
            if not comma or metric.endswith("_stderr") or not isinstance(value, int | float) or not np.isfinite(value):
                continue
            error = results.get(f"{metric}_stderr,{kind}")
            higher = (document.get("higher_is_better") or {}).get(task, {}).get(metric)
            yield (
                model,
                f"{task} {metric}" + (f" ({kind})" if kind != "none" else ""),
                float(value),
                error if isinstance(error, int | float) else 0.0,
                not _LOWER_IS_BETTER.search(metric) if higher is None else higher,
            )


def _table(path: Path) -> Iterator[tuple[Any, ...]]:
    """A column for each benchmark, or the columns `benchmark` and `score`."""

    def choose(keys: Collection[str]) -> list[str]:
        if "model" not in keys or len(set(keys) - {""}) < 2:
            raise MissingColumnError("a table of benchmarks needs a model column and a column of scores.")
        wanted = ["benchmark", "score"] if {"benchmark", "score"} <= set(keys) else keys
        return ["model", *(key for key in wanted if key and key != "model" and key not in _DESCRIPTIVE)]

    table = read_table(path, choose, EVERY_COLUMN, "model_log")
    frame = without_filler(table.frame, ["model"])
    origins, frame = frame.index, frame.reset_index(drop=True)
    keys = pd.DataFrame({name: labels(frame.pop(name)) for name in ("model", "benchmark") if name in frame})
    scores = {
        name: numbers(name, frame[name].astype("str").str.strip(" %").replace(["-", "–"], None))
        for name in frame.columns
    }
    faults = [Fault(keys.duplicated().to_numpy(), "model", keys["model"], "is listed twice")]
    faults += [Fault(keys[name].isna().to_numpy(), name, keys[name], "is empty") for name in keys.columns]
    invalid_rows(table, origins, faults + [fault for _, fault in scores.values()], skip=None)
    for name, (values, _) in scores.items():
        for model, benchmark, value in zip(
            keys["model"], keys.get("benchmark", [name] * len(keys)), values, strict=True
        ):
            if np.isfinite(value):
                yield model, benchmark, value, 0.0, not _LOWER_IS_BETTER.search(benchmark)
