"""JSON: an array of objects, or one object a line, whatever the file's ending says."""

import io
import json
import re
from array import array
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, Any, NamedTuple

import pandas as pd

from ranking.errors import InputError
from ranking.logs.tables.table import MEGABYTE, PART_BYTES, Header, Opener, Query, Table, key

MAX_RECORD_BYTES = 256 * MEGABYTE
_PART_ROWS = 50_000  # whole records are held until a part is full
_CHUNK_CHARS = MEGABYTE
_BETWEEN_ELEMENTS = re.compile(r"[\s,]*")
_OPENS_A_DOCUMENT = re.compile(r"\s*(\[|\{[ \t\r]*\n)")  # and not JSON Lines
_CACHED_SHAPES = 1024  # a log's records have few distinct sets of fields


class _Record(NamedTuple):
    line: int
    size: int  # in characters
    value: Any  # or the error of a line that is no JSON


def read_records(name: str, opener: Opener, query: Query) -> Iterator[Table]:
    """Reads the chosen fields of a file's records, a part at a time. `name` is the file's.

    Records can differ, so a part's columns are chosen among all the fields that have been met so far.
    """
    gathered = _Gathered(name, query)
    with opener() as stream:
        for record in _records(name, io.TextIOWrapper(stream, "utf-8-sig")):
            if gathered.is_full:
                yield gathered.take()
            gathered.add(record)
    yield gathered.take()


class _Gathered:
    """The records of the next part, and what is known of all so far."""

    def __init__(self, name: str, query: Query) -> None:
        self._name = name
        self._query = query
        self._headings: dict[str, str] = {}
        self._lines = array("q")
        self._rows: list[dict[str, Any]] = []
        self._broken: list[str] = []
        self._size = 0
        self._keys = lru_cache(maxsize=_CACHED_SHAPES)(self._note_fields)

    @property
    def is_full(self) -> bool:
        return len(self._rows) >= min(self._query.part_rows, _PART_ROWS) or self._size >= PART_BYTES

    def add(self, record: _Record) -> None:
        if isinstance(record.value, dict):
            keys = self._keys(tuple(record.value))
            self._rows.append(dict(zip(keys, record.value.values(), strict=True)))
            self._lines.append(record.line)
            self._size += record.size
        elif isinstance(record.value, json.JSONDecodeError):
            self._broken.append(f"line {record.line}: not valid JSON ({record.value.msg})")
        else:
            self._broken.append(f"line {record.line}: not an object")

    def take(self) -> Table:
        """The gathered records as a table. The next part starts empty."""
        name = self._name
        if not self._lines:
            raise InputError(f"{name}, {self._broken[0]}." if self._broken else f"{name} is empty.")
        header = Header.of(self._headings.values(), self._query.choose, f"{name}, line {self._lines[0]}")
        index = pd.RangeIndex(len(self._lines) - len(self._rows), len(self._lines))
        columns = {
            column: pd.Series([row.get(column) for row in self._rows], index, object) for column in header.chosen
        }
        table = Table(name, pd.DataFrame(columns, index), header.headings, self._place, self._broken)
        self._rows = []
        self._broken = []
        self._size = 0
        return table

    def _note_fields(self, fields: tuple[str, ...]) -> list[str]:
        """The keys of a record's fields, which join the table's."""
        keys = [key(field) for field in fields]
        for own_key, field in zip(keys, fields, strict=True):
            self._headings.setdefault(own_key, field)
        return keys

    def _place(self, row: int) -> str:
        return f"line {self._lines[row]} (record {row + 1})"


def _records(name: str, text: IO[str]) -> Iterator[_Record]:
    start = text.read(_CHUNK_CHARS)
    try:
        if _OPENS_A_DOCUMENT.match(start):
            yield from _Document(name, start, text).elements()
        else:
            yield from _json_lines(start + text.readline(), text)
    except RecursionError:
        raise InputError(f"{name}: its JSON is nested too deeply to be a table.") from None


def _json_lines(first_lines: str, rest: IO[str]) -> Iterator[_Record]:
    lines = (line for text in (io.StringIO(first_lines), rest) for line in text)
    for number, line in enumerate(lines, start=1):
        if line.isspace():
            continue
        try:
            yield _Record(number, len(line), json.loads(line))
        except json.JSONDecodeError as error:
            yield _Record(number, len(line), error)


class _Document:
    """An array, or a run of objects, decoded one element at a time so that only that one's text need be held."""

    def __init__(self, name: str, start: str, rest: IO[str]) -> None:
        self._name = name
        self._rest = rest
        self._text = start
        self._position = 0
        self._line = 1  # of the position
        self._decoder = json.JSONDecoder()

    def elements(self) -> Iterator[_Record]:
        is_open = False  # an array is
        while character := self._next_character():
            if character == ("]" if is_open else "["):
                is_open = not is_open
                self._move_to(self._position + 1)
            else:
                yield self._element()
        if is_open:
            raise InputError(f"{self._name}: its JSON array is never closed. Is the file cut short?")

    def _next_character(self) -> str:
        """Moves past commas and white space, to the character that it returns. At the end there is none."""
        while True:
            gap = _BETWEEN_ELEMENTS.match(self._text, self._position)
            self._move_to(gap.end() if gap else self._position)
            if self._position < len(self._text) or not self._read_on():
                return self._text[self._position : self._position + 1]

    def _element(self) -> _Record:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:  # perhaps only because the element goes on past the text so far
                if not self._read_on():
                    raise self._invalid(error) from None
            else:
                record = _Record(self._line, end - self._position, value)
                self._move_to(end)
                return record

    def _invalid(self, error: json.JSONDecodeError) -> InputError:
        line = self._line + self._text.count("\n", self._position, error.pos)
        hint = "" if self._text.rstrip().endswith("]") else " Is the file cut short?"
        return InputError(f"{self._name}, line {line}: not valid JSON ({error.msg}).{hint}")

    def _read_on(self) -> bool:
        """Drops the text that has been passed, and at least doubles the rest. False if there is no more to read."""
        held = len(self._text) - self._position
        if held > MAX_RECORD_BYTES:
            limit = MAX_RECORD_BYTES // MEGABYTE
            raise InputError(f"{self._name}, line {self._line}: a record is not valid JSON, or is over {limit} MB.")
        more = self._rest.read(max(held, _CHUNK_CHARS))
        if more:
            self._text = self._text[self._position :] + more
            self._position = 0
        return bool(more)

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position
