"""CSV and TSV, as programs write them and as people save them."""

import csv
import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.csv

from ranking.errors import InputError
from ranking.logs.table import MAX_QUOTED, Choose, MissingColumnError, Opener, Table, choose_columns, key

HEADER_WITHIN_LINES = 50
_MEGABYTE = 2**20
MAX_ROW_BYTES = 4 * _MEGABYTE
_MAX_HEADER_LENGTH = 65_536
_SEPARATORS = ",;\t|"
_FILLER = f'{_SEPARATORS} "\xa0'  # a row of only these characters is blank
_END_MARK = "\x03end\x03"
# How the keys begin of the columns whose values seldom repeat. The others take less memory as categories.
_MOSTLY_DISTINCT = ("prompt", "response", "conv", "time", "tstamp", "date", "created", "id", "battle_id", "draw_")


class _Header(NamedTuple):
    line: int  # from 1
    separator: str
    cells: list[str]


class _Lines(NamedTuple):
    """Where a file's rows are. Arrow does not say, so finding out takes a second and slower pass."""

    whole: list[int]  # the line of each row that has as many cells as the header
    broken: list[str]  # the line and fault of each other row
    last: int  # the line on which the last row starts


def read_delimited(name: str, opener: Opener, choose: Choose) -> Table:
    """Reads the chosen columns as text, having found the header and the separator. `name` is the file's."""
    header = _find_header(name, opener, choose)
    keys, chosen = choose_columns(header.cells, choose, f"{name}, line {header.line}")
    try:
        table, ragged = _parse(opener, header, chosen)
    except pa.ArrowInvalid as error:
        if "UTF8" in str(error):
            raise UnicodeError from error
        limit = MAX_ROW_BYTES // _MEGABYTE
        raise InputError(f"{name}: a row is over {limit} MB, or a quote is never closed.") from error

    lines = cache(partial(_find_lines, opener, header))  # only errors need them
    if len(keys) == 1:
        table = table.slice(0, len(table) - 1)  # the end mark is a whole row here
    elif ragged and ragged[-1].strip() == _END_MARK:
        ragged.pop()
    else:
        raise InputError(f"{name}, line {lines().last}: a quote is opened and never closed.")
    frame = table.rename_columns(list(chosen)).to_pandas(self_destruct=True, split_blocks=True)
    broken = lines().broken if ragged else []
    return Table(name, frame, keys, place=lambda row: f"line {lines().whole[row]}", broken=broken)


def _parse(opener: Opener, header: _Header, chosen: Mapping[str, int]) -> tuple[pa.Table, list[str]]:
    """The chosen columns of the whole rows, and the text of the rows that have too few or too many cells.

    The file is read with an end mark after it: see `_WithEndMark`.
    """
    ragged: list[str] = []

    def set_aside(row: Any) -> str:
        if row.text.strip(f"{_FILLER}\r\n"):
            ragged.append(row.text)
        return "skip"

    # Columns go by their positions, since the header's names may be empty or repeated.
    positions = [str(position) for position in range(len(header.cells))]
    types = {str(position): _column_type(name) for name, position in chosen.items()}
    with opener() as stream:
        reader = pyarrow.csv.open_csv(
            _WithEndMark(stream),
            read_options=pyarrow.csv.ReadOptions(
                use_threads=False, block_size=MAX_ROW_BYTES, skip_rows=header.line, column_names=positions
            ),
            parse_options=pyarrow.csv.ParseOptions(
                delimiter=header.separator, newlines_in_values=True, invalid_row_handler=set_aside
            ),
            convert_options=pyarrow.csv.ConvertOptions(include_columns=list(types), column_types=types),
        )
        return reader.read_all(), ragged


def _column_type(name: str) -> pa.DataType:
    if name.startswith(_MOSTLY_DISTINCT):
        return pa.large_string()
    return pa.dictionary(pa.int32(), pa.string())


def _find_header(name: str, opener: Opener, choose: Choose) -> _Header:
    """The first line that names the required columns under some separator; failing that, the one that comes closest."""
    with _text(opener) as text:
        lines = [text.readline(_MAX_HEADER_LENGTH) for _ in range(HEADER_WITHIN_LINES)]
    if not "".join(lines).strip():
        raise InputError(f"{name} is empty.")
    if "\0" in lines[0]:  # as in UTF-16
        raise UnicodeError
    misses = []
    for number, line in enumerate(lines, start=1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            header = _Header(number, separator, cells)
            try:
                choose([key(cell) for cell in cells])
            except MissingColumnError as error:
                filled_cells = sum(1 for cell in cells if cell)
                closeness = (error.matched, filled_cells, -number)
                misses.append((closeness, header))
            else:
                return header
    _, closest = max(misses)
    return closest


def _find_lines(opener: Opener, header: _Header) -> _Lines:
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


def _rows(opener: Opener, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header, with the line that it starts on."""
    usual_limit = csv.field_size_limit(2 * MAX_ROW_BYTES)
    try:
        with _text(opener, errors="replace") as text:
            reader = csv.reader(islice(text, header.line, None), delimiter=header.separator)
            start = header.line + 1
            for cells in reader:
                if cells:
                    yield start, cells
                start = header.line + reader.line_num + 1
    finally:
        csv.field_size_limit(usual_limit)  # it is the whole process's


@contextmanager
def _text(opener: Opener, errors: str = "strict") -> Iterator[IO[str]]:
    with opener() as stream:
        yield io.TextIOWrapper(stream, "utf-8-sig", errors, newline="")


class _WithEndMark(io.RawIOBase):
    """Adds a last line. An unclosed quote, which Arrow lets swallow the rest of the file, swallows that too."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._mark = io.BytesIO(f"\n{_END_MARK}\n".encode())

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        if len(data) < size:  # the file has ended
            data += self._mark.read(size - len(data))
        return data
