"""Excel's `.xlsx`."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from ranking.errors import InputError
from ranking.logs.tables.header import HEADER_WITHIN_ROWS, Row, find_header, fits
from ranking.logs.tables.table import MEGABYTE, Header, Query, Table, row_number
from ranking.wording import listed

MAX_UNPACKED_BYTES = 2048 * MEGABYTE  # a full sheet of 40 columns
_CONTENTS = "xl/workbook.xml"
_PART_ROWS = 20_000


def read_workbook(path: Path, query: Query) -> Iterator[Table]:
    """Reads the chosen columns of the one sheet that has them, a part at a time."""
    import openpyxl  # slow to import

    try:
        _check_archive(path)
        with path.open("rb") as file:  # given a path, the library would go by its ending
            with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not know
                workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            with closing(workbook):
                sheet, header_row = _find_sheet(path, workbook.worksheets, query)
                yield from _parts(f'{path}, sheet "{sheet.title}"', sheet, header_row, query)
    except InputError:
        raise
    except (zipfile.BadZipFile, SyntaxError, LookupError, ValueError, TypeError) as error:  # XML's is a SyntaxError
        raise InputError(f"{path} cannot be read as a spreadsheet: {error}.") from error


def _check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if _CONTENTS not in archive.namelist():
            raise InputError(f"{path} is a zip archive, and no .xlsx spreadsheet. Unpack it, or save it as .xlsx.")
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // MEGABYTE:,} MB. Save it as CSV.")


def _find_sheet(path: Path, sheets: list[Any], query: Query) -> tuple[Any, Row]:
    """The sheet that has the required columns, with its header; failing that, the first that holds anything."""
    headers = {}
    for sheet in sheets:
        top = _top_rows(sheet)
        if sheet.sheet_state == "visible" and any(any(row.cells) for row in top):
            headers[sheet] = find_header(top, query.choose)
    if not headers:
        raise InputError(f"{path} is empty.")
    fitting = [sheet for sheet, row in headers.items() if fits(row, query.choose)]
    if len(fitting) > 1:
        titles = listed([f'"{sheet.title}"' for sheet in fitting])
        raise InputError(f"{path}: the sheets {titles} could each be the one to read. Hide or delete all but one.")
    chosen = next(iter(fitting or headers))
    return chosen, headers[chosen]


def _top_rows(sheet: Any) -> list[Row]:
    """The sheet's first rows as text, all of one width."""
    sheet.reset_dimensions()  # some programs record wrong ones, which would cut rows off
    rows = list(islice(_rows(sheet), HEADER_WITHIN_ROWS))
    texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
    width = max(map(len, texts), default=0)
    return [Row(number, cells + [""] * (width - len(cells))) for number, cells in enumerate(texts, start=1)]


def _rows(sheet: Any, **bounds: int) -> Iterator[tuple[Any, ...]]:
    rows: Iterator[tuple[Any, ...]] = sheet.iter_rows(values_only=True, **bounds)
    return rows


def _parts(name: str, sheet: Any, header_row: Row, query: Query) -> Iterator[Table]:
    header = Header.of(header_row.cells, query.choose, f"{name}, row {header_row.number}")
    positions = list(header.chosen.values())
    rows = _rows(sheet, min_row=header_row.number + 1, max_col=max(positions) + 1)
    chosen_cells = ([row[position] for position in positions] for row in rows)
    part_rows = min(query.part_rows, _PART_ROWS)
    first_row = header_row.number  # counted from 0, so that a row's place is its number in the sheet
    while True:
        cells = list(islice(chosen_cells, part_rows))
        index = pd.RangeIndex(first_row, first_row + len(cells))
        yield Table(name, pd.DataFrame(cells, index, list(header.chosen), object), header.headings, row_number)
        if len(cells) < part_rows:
            return
        first_row = index.stop
