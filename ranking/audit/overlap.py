"""Finds prompts that share a run of words with a test set."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from ranking.errors import InputError
from ranking.logs.tables.files import read_lines, read_table
from ranking.logs.tables.table import Query
from ranking.logs.values import is_missing
from ranking.methods.comparisons import Bools

RUN = 13  # words, as in the GPT-3 paper's test of contamination (Brown et al. 2020)
_SHORTEST_RUN_CHARS = 2 * RUN - 1
_DELIMITED = {".csv", ".tsv"}
_TABLES = {*_DELIMITED, ".json", ".jsonl", ".parquet", ".xlsx"}
_WORD = re.compile(r"\w+")


def read_runs(path: Path, encoding: str) -> set[tuple[str, ...]]:
    """Every run of words in a text file, one item a line, or anywhere in a table."""
    if path.suffix.lower() in _DELIMITED:  # only its words matter, so neither separator nor header need be known
        texts = [" ".join(read_lines(path, encoding))]
    elif _TABLES & {suffix.lower() for suffix in path.suffixes}:
        frame = read_table(path, Query(encoding=encoding)).whole()
        header = [name.replace("_", " ") for name in frame.columns]
        texts = [*header, *_strings(frame.to_numpy().ravel())]
    else:
        texts = read_lines(path, encoding)
    runs = {run for text in texts for run in _runs(text)}
    if not runs:
        raise InputError(f"{path} holds no item of {RUN} words or more, so no overlap could be found.")
    return runs


def overlapping(prompts: Iterable[str], runs: set[tuple[str, ...]]) -> Bools:
    """Which prompts hold one of the runs."""
    overlaps = [len(prompt) >= _SHORTEST_RUN_CHARS and not runs.isdisjoint(_runs(prompt)) for prompt in prompts]
    return np.array(overlaps, bool)


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    words = _WORD.findall(unicodedata.normalize("NFC", text).casefold())
    return zip(*(words[start:] for start in range(RUN)), strict=False)


def _strings(cells: Iterable[object]) -> Iterator[str]:
    """All the text in these cells, however deeply it is nested."""
    for cell in cells:
        if isinstance(cell, Mapping):
            yield from _strings(cell.values())
        elif isinstance(cell, list | np.ndarray):
            yield from _strings(cell)
        elif not is_missing(cell):
            yield str(cell)
