"""JSON: an array of objects, or one object a line, whatever the file's ending says."""

import io
import json
import re
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import chain
from typing import IO, Any

import pandas as pd

from ranking.errors import InputError
from ranking.logs.table import Choose, Opener, Table, choose_columns, key

_BETWEEN_ELEMENTS = re.compile(r"[\s,]*")
_CACHED_SHAPES = 1024  # a log's records have few distinct sets of fields


def read_records(name: str, opener: Opener, choose: Choose, candidates: Container[str]) -> Table:
    """Reads the chosen fields of a file's records. `name` is the file's.

    Records can differ, so the columns are known only at the end. Until then, only `candidates` are kept.
    """
    keys: dict[str, None] = {}  # of every field met, in order
    rows = []
    lines = []
    broken = []

    @lru_cache(maxsize=_CACHED_SHAPES)
    def fields_to_keep(fields: tuple[str, ...]) -> list[tuple[str, str]]:
        """The key and own name of each candidate among the fields. It also notes all their keys."""
        keys.update(dict.fromkeys(map(key, fields)))
        return [(key(field), field) for field in fields if key(field) in candidates]

    with opener() as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig")
        for line, record in _records(name, text):
            if isinstance(record, dict):
                rows.append({column: record[field] for column, field in fields_to_keep(tuple(record))})
                lines.append(line)
            elif isinstance(record, json.JSONDecodeError):
                broken.append(f"line {line}: not valid JSON ({record.msg})")
            else:
                broken.append(f"line {line}: not an object")
    if not rows:
        raise InputError(f"{name}, {broken[0]}." if broken else f"{name} is empty.")
    _, chosen = choose_columns(keys, choose, f"{name}, line {lines[0]}")
    frame = pd.DataFrame({column: pd.Series([row.get(column) for row in rows], dtype=object) for column in chosen})
    return Table(name, frame, list(keys), place=lambda row: f"line {lines[row]} (record {row + 1})", broken=broken)


def _records(name: str, text: IO[str]) -> Iterator[tuple[int, Any]]:
    """Each value with its line. A line of JSON Lines that is broken gives its error instead."""
    lines = ((number, line) for number, line in enumerate(text, start=1) if line.strip())
    first = next(lines, None)
    if first is None:
        return
    first_number, first_line = first
    is_one_document = first_line.lstrip().startswith("[") or first_line.strip() == "{"
    try:
        if is_one_document:
            yield from _elements(name, first_line + text.read(), first_number)
            return
        for number, line in chain([first], lines):
            try:
                yield number, json.loads(line)
            except json.JSONDecodeError as error:
                yield number, error
    except RecursionError:
        raise InputError(f"{name}: its JSON is nested too deeply to be a vote log.") from None


def _elements(name: str, text: str, first_line: int) -> Iterator[tuple[int, Any]]:
    """Each element of an array, or each of a run of objects, with its line.

    It decodes one at a time, so that the text of votes already passed can be freed.
    """
    decoder = json.JSONDecoder()
    position = len(text) - len(text.lstrip())
    end = len(text.rstrip())
    if text[position] == "[":
        if text[end - 1] != "]":
            raise InputError(f"{name}: its JSON array is never closed. Is the file cut short?")
        position += 1
        end -= 1
    line = first_line
    counted_to = 0
    position = _next_element(text, position)
    while position < end:
        line += text.count("\n", counted_to, position)
        counted_to = position
        try:
            element, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"{name}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg}).") from None
        yield line, element
        position = _next_element(text, position)


def _next_element(text: str, position: int) -> int:
    """The position after any commas and white space at this one."""
    gap = _BETWEEN_ELEMENTS.match(text, position)
    return gap.end() if gap else position
