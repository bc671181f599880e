"""JSON: an array of objects, or one object a line, whatever the file's ending says."""

import io
import json
import re
from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from itertools import chain
from typing import IO, Any

import pandas as pd

from ranking.errors import InputError
from ranking.logs.table import Choose, Table, choose_columns, key

_BETWEEN = re.compile(r"[\s,]*")


def read_records(name: str, opener: Callable[[], IO[bytes]], choose: Choose, candidates: Container[str]) -> Table:
    """Records can differ, so the columns are known only at the end. Until then, only `candidates` are kept."""
    keys: dict[str, None] = {}
    rows, places, broken = [], [], []

    @lru_cache(maxsize=1024)
    def wanted(names: tuple[str, ...]) -> list[tuple[str, str]]:
        keys.update(dict.fromkeys(map(key, names)))
        return [(key(own), own) for own in names if key(own) in candidates]

    with opener() as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig")
        for line, record in _records(name, text):
            if isinstance(record, dict):
                rows.append({column: record[own] for column, own in wanted(tuple(record))})
                places.append(line)
            else:
                fault = (
                    f"not valid JSON ({record.msg})" if isinstance(record, json.JSONDecodeError) else "not an object"
                )
                broken.append(f"line {line}: {fault}")
    if not rows:
        raise InputError(f"{name}, {broken[0]}." if broken else f"{name} is empty.")
    _, chosen = choose_columns(keys, choose, f"{name}, line {places[0]}")
    frame = pd.DataFrame({column: pd.Series([row.get(column) for row in rows], dtype=object) for column in chosen})
    return Table(name, frame, list(keys), lambda row: f"line {places[row]} (record {row + 1})", broken)


def _records(name: str, text: IO[str]) -> Iterator[tuple[int, Any]]:
    """Each value with its line. A line of JSON Lines that is broken gives its error instead."""
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    start, first = next(lines, (1, "[]"))
    try:
        if first.lstrip().startswith("[") or first.strip() == "{":
            yield from _document(name, first + text.read(), start)
            return
        for number, line in chain([(start, first)], lines):
            try:
                yield number, json.loads(line)
            except json.JSONDecodeError as error:
                yield number, error
    except RecursionError:
        raise InputError(f"{name}: its JSON is nested too deeply to be a vote log.") from None


def _document(name: str, text: str, first_line: int) -> Iterator[tuple[int, Any]]:
    """Decodes one element at a time, so that the text of votes already passed can be freed."""
    decoder = json.JSONDecoder()
    position, end = len(text) - len(text.lstrip()), len(text.rstrip())
    if text[position] == "[":
        if text[end - 1] != "]":
            raise InputError(f"{name}: its JSON array is never closed. Is the file cut short?")
        position, end = position + 1, end - 1
    line, counted = first_line, 0
    while (position := _BETWEEN.match(text, position).end()) < end:  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        try:
            record, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"{name}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg}).") from None
        yield line, record
