"""CSV and TSV, as programs write them and as people save them."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.csv

from ranking.errors import InputError
from ranking.logs.table import Choose, MissingColumnError, Table, choose_columns, key

HEADER_WITHIN_LINES = 50
MAX_ROW_BYTES = 4 << 20
_SEPARATORS = ",;\t|"
_END = "\x03end\x03"
_MOSTLY_DISTINCT = ("prompt", "response", "conv", "time", "tstamp", "date", "created", "id", "battle_id", "draw_")

Opener = Callable[[], IO[bytes]]


def read_delimited(name: str, opener: Opener, choose: Choose) -> Table:
    skipped, separator, header = _find_header(name, opener, choose)
    keys, chosen = choose_columns(header, choose, f"{name}, line {skipped + 1}")
    ragged: list[str] = []

    def set_aside(row: Any) -> str:
        if row.text.strip(f'{_SEPARATORS} "\r\n\xa0'):
            ragged.append(row.text)
        return "skip"

    labels = pa.dictionary(pa.int32(), pa.string())
    types = {str(i): pa.large_string() if k.startswith(_MOSTLY_DISTINCT) else labels for k, i in chosen.items()}
    try:
        with opener() as stream:
            table = pyarrow.csv.open_csv(
                _WithEndMark(stream),
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=MAX_ROW_BYTES,
                    skip_rows=skipped + 1,
                    column_names=[str(i) for i in range(len(keys))],
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=set_aside),
                pyarrow.csv.ConvertOptions(include_columns=list(types), column_types=types),
            ).read_all()
    except pa.ArrowInvalid as error:
        if "UTF8" in str(error):
            raise UnicodeError from error
        raise InputError(f"{name}: a row is over {MAX_ROW_BYTES >> 20} MB, or a quote is never closed.") from error

    @cache
    def layout() -> tuple[list[int], list[str], int]:
        """The line of each whole row, the faults of the others, and the last row's line. Only errors need these."""
        whole, broken, line = [], [], 0
        for line, cells in _rows(opener, separator, skipped + 1):
            if len(cells) == len(keys):
                whole.append(line)
            elif "".join(cells).strip(f'{_SEPARATORS} "\xa0'):
                text = separator.join(cells)
                broken.append(f'line {line}: "{text[:80]}" has {len(cells)} cells, but the header has {len(keys)}')
        return whole, broken, line

    if len(keys) == 1:
        table = table.slice(0, len(table) - 1)  # the end mark is a whole row here
    elif not ragged or ragged.pop().strip() != _END:
        raise InputError(f"{name}, line {layout()[2]}: a quote is opened and never closed.")
    frame = table.rename_columns(list(chosen)).to_pandas(self_destruct=True, split_blocks=True)
    return Table(name, frame, keys, lambda row: f"line {layout()[0][row]}", layout()[1] if ragged else [])


def _find_header(name: str, opener: Opener, choose: Choose) -> tuple[int, str, list[str]]:
    """The first line that names the required columns under some separator; failing that, the one that comes closest."""
    with _text(opener) as text:
        lines = [text.readline(65536) for _ in range(HEADER_WITHIN_LINES)]
    if not "".join(lines).strip():
        raise InputError(f"{name} is empty.")
    if "\0" in lines[0]:
        raise UnicodeError
    misses = []
    for number, line in enumerate(lines):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            try:
                choose([key(cell) for cell in cells])
            except MissingColumnError as error:
                misses.append(((error.matched, sum(map(bool, cells)), -number), (number, separator, cells)))
            else:
                return number, separator, cells
    return max(misses)[1]


def _rows(opener: Opener, separator: str, skip: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line that it starts on."""
    limit = csv.field_size_limit(2 * MAX_ROW_BYTES)
    try:
        with _text(opener, errors="replace") as text:
            reader = csv.reader(islice(text, skip, None), delimiter=separator)
            start = skip + 1
            for cells in reader:
                if cells:
                    yield start, cells
                start = skip + reader.line_num + 1
    finally:
        csv.field_size_limit(limit)


@contextmanager
def _text(opener: Opener, errors: str = "strict") -> Iterator[IO[str]]:
    with opener() as stream:
        yield io.TextIOWrapper(stream, "utf-8-sig", errors, newline="")


class _WithEndMark(io.RawIOBase):
    """Adds a last line. An unclosed quote, which Arrow lets swallow the rest of the file, swallows that too."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._mark = io.BytesIO(f"\n{_END}\n".encode())

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        return data + self._mark.read(size - len(data)) if len(data) < size else data
