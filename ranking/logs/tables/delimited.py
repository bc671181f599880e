"""CSV and TSV, as programs write them and as people save them."""

import csv
import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice
from typing import IO, Any, NamedTuple, cast

import pyarrow as pa
import pyarrow.csv

from ranking.errors import InputError
from ranking.logs.tables.arrow_parts import arrow_parts, as_frame
from ranking.logs.tables.header import HEADER_WITHIN_ROWS, Row, find_header
from ranking.logs.tables.table import MAX_QUOTED, MEGABYTE, Header, Opener, Query, Table

MAX_ROW_BYTES = 4 * MEGABYTE
_BLOCK_BYTES = MEGABYTE // 2
_MAX_HEADER_LENGTH = 131_071  # the most that Python's csv takes in a cell
_SEPARATORS = ",;\t|"
_FILLER = f'{_SEPARATORS} "\xa0'  # a row of only these characters is blank
_END_MARK = "\x03end\x03"
# How the keys begin of the columns whose values seldom repeat. The others take less memory as categories.
_MOSTLY_DISTINCT = ("prompt", "response", "conv", "time", "tstamp", "date", "created", "id", "battle_id", "draw_")


class _Lines(NamedTuple):
    """Where a file's rows are. Arrow does not say, so finding out takes a second and slower pass."""

    whole: list[int]  # the line of each row that has as many cells as the header
    broken: list[str]  # the line and fault of each other row
    last: int  # the line on which the last row starts


def read_delimited(name: str, opener: Opener, query: Query) -> Iterator[Table]:
    """Reads the chosen columns as text, a part at a time, having found the header and the separator.

    `name` is the file's. The rows that have too few or too many cells come with the last part.
    """
    header_row = find_header(_top_rows(name, opener), query.choose)
    header = Header.of(header_row.cells, query.choose, f"{name}, line {header_row.number}")
    lines = cache(partial(_find_lines, opener, header_row))  # only errors need them
    ragged: list[str] = []
    rows = 0
    for part, is_last in _parse(name, opener, header_row, header.chosen, ragged, query.part_rows):
        broken = []
        if is_last:
            if len(header_row.cells) == 1 and part[0][-1].as_py() == _END_MARK:  # it is a whole row here
                part = part.slice(0, len(part) - 1)
            elif ragged and ragged[-1].strip() == _END_MARK:
                ragged.pop()
            else:
                raise InputError(f"{name}, line {lines().last}: a quote is opened and never closed.")
            broken = lines().broken if ragged else []
        frame = as_frame(part, list(header.chosen), rows)
        yield Table(name, frame, header.headings, place=lambda row: f"line {lines().whole[row]}", broken=broken)
        rows += len(frame)


def _parse(
    name: str, opener: Opener, header: Row, chosen: Mapping[str, int], ragged: list[str], part_rows: int
) -> Iterator[tuple[pa.Table, bool]]:
    """Each part of the whole rows, and whether it is the last. The text of the other rows is added to `ragged`.

    The file is read with an end mark after it: see `_Blocks`.
    """

    def set_aside(row: Any) -> str:
        if row.text.strip(f"{_FILLER}\r\n"):
            ragged.append(row.text)
        return "skip"

    # Columns go by their positions, since the header's names may be empty or repeated.
    positions = [str(position) for position in range(len(header.cells))]
    types = {str(position): _column_type(column) for column, position in chosen.items()}
    try:
        with opener() as stream:
            reader = pyarrow.csv.open_csv(
                _Blocks(stream),
                read_options=pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=MAX_ROW_BYTES, skip_rows=header.number, column_names=positions
                ),
                parse_options=pyarrow.csv.ParseOptions(
                    delimiter=header.separator, newlines_in_values=True, invalid_row_handler=set_aside
                ),
                convert_options=pyarrow.csv.ConvertOptions(include_columns=list(types), column_types=types),
            )
            yield from arrow_parts(reader, reader.schema, part_rows)
    except pa.ArrowInvalid as error:
        if "UTF8" in str(error):
            raise UnicodeError from error
        limit = MAX_ROW_BYTES // MEGABYTE
        raise InputError(f"{name}: a row is over {limit} MB, or a quote is never closed.") from error


def _column_type(name: str) -> pa.DataType:
    if name.startswith(_MOSTLY_DISTINCT):
        return pa.large_string()
    return pa.dictionary(pa.int32(), pa.string())


def _top_rows(name: str, opener: Opener) -> list[Row]:
    """Each of the first lines, split by each separator."""
    with _text(opener) as text:
        lines = [text.readline(_MAX_HEADER_LENGTH) for _ in range(HEADER_WITHIN_ROWS)]
    if not "".join(lines).strip():
        raise InputError(f"{name} is empty.")
    widths = {len(_split(line, " ")) for line in lines if line.strip()}
    is_split_by_spaces = len(widths) == 1 and widths != {1} and set(_SEPARATORS).isdisjoint("".join(lines))
    return [
        Row(number, _split(line, separator), separator)
        for number, line in enumerate(lines, start=1)
        for separator in _SEPARATORS + (" " if is_split_by_spaces else "")
    ]


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=separator != " "), [])


def _find_lines(opener: Opener, header: Row) -> _Lines:
    width = len(header.cells)
    whole = []
    broken = []
    last = 0
    for line, cells in _rows(opener, header):
        last = line
        if len(cells) == width:
            whole.append(line)
        elif "".join(cells).strip(_FILLER):
            text = header.separator.join(cells)
            broken.append(f'line {line}: "{text[:MAX_QUOTED]}" has {len(cells)} cells, but the header has {width}')
    return _Lines(whole, broken, last)


def _rows(opener: Opener, header: Row) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header, with the line that it starts on."""
    usual_limit = csv.field_size_limit(2 * MAX_ROW_BYTES)
    try:
        with _text(opener, errors="replace") as text:
            reader = csv.reader(islice(text, header.number, None), delimiter=header.separator)
            start = header.number + 1
            for cells in reader:
                if cells:
                    yield start, cells
                start = header.number + reader.line_num + 1
    finally:
        csv.field_size_limit(usual_limit)  # it is the whole process's


@contextmanager
def _text(opener: Opener, errors: str = "strict") -> Iterator[IO[str]]:
    with opener() as stream:
        yield io.TextIOWrapper(stream, "utf-8-sig", errors, newline="")


class _Blocks(io.RawIOBase):
    """Gives Arrow a file in small blocks of whole rows, and then an end mark.

    Arrow reads dozens of blocks ahead, so blocks of the largest row's size would take much memory. An unclosed quote,
    which Arrow lets swallow the rest of the file, swallows the end mark too.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = io.BufferedReader(cast(io.RawIOBase, stream))
        self._mark = io.BytesIO(f"\n{_END_MARK}\n".encode())
        self._quotes = 0  # so far: a line that ends after an odd number ends within a cell

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        block = bytearray(self._stream.read(_BLOCK_BYTES))
        self._quotes += block.count(b'"')
        while line := self._stream.readline(size - len(block)):
            block += line
            self._quotes += line.count(b'"')
            if self._quotes % 2 == 0:
                break
        if not self._stream.peek():
            block += self._mark.read(size - len(block))
        return bytes(block)
