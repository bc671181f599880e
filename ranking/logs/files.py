"""Opens a source with the reader for its format."""

import gzip
import re
import zlib
from collections.abc import Container
from functools import partial
from os import PathLike
from pathlib import Path
from typing import cast

import pandas as pd
import pyarrow as pa

from ranking.errors import InputError
from ranking.logs.database import is_database, read_database
from ranking.logs.delimited import read_delimited
from ranking.logs.records import read_records
from ranking.logs.table import Choose, Opener, Table, choose_columns, row_number

Source = str | PathLike[str] | pd.DataFrame

# How the files of each format begin.
_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_GZIP = b"\x1f\x8b"
_PARQUET = b"PAR1"
_JSON = re.compile(rb"\{|\[\s*[\[\]{]")  # a bracket alone could open the title of a CSV file
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_PEEK_BYTES = 4096


class _Everything:
    def __contains__(self, _: object) -> bool:
        return True


EVERY_COLUMN = _Everything()  # as the `candidates` of `read_table`


def read_lines(path: Path) -> list[str]:
    """The lines of a UTF-8 text file. Raises `InputError` if it cannot be read."""
    try:
        return path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as UTF-8 text: {_reason(error)}.") from error


def read_table(source: Source, choose: Choose, candidates: Container[str], view: str) -> Table:
    """Reads the columns that `choose` asks for, from a source in any format.

    `candidates` holds every key that `choose` could ask for. `view` is where an arena's database keeps the table.
    """
    if isinstance(source, pd.DataFrame):
        return _read_frame(source, choose)
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    try:
        return _read_file(path, choose, candidates, view)
    except UnicodeError as error:
        raise InputError(f'{path} is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).') from error
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read: {_reason(error)}.") from error


def _reason(error: Exception) -> str:
    """What went wrong, without the number and path that an `OSError` adds."""
    return str(getattr(error, "strerror", None) or error)


def _read_frame(source: pd.DataFrame, choose: Choose) -> Table:
    name = "the DataFrame"
    keys, chosen = choose_columns(source.columns, choose, name)
    frame = source.iloc[:, list(chosen.values())]
    frame = frame.set_axis(list(chosen), axis=1).reset_index(drop=True)
    return Table(name, frame, keys, place=lambda row: f"row {source.index[row]}")


def _read_file(path: Path, choose: Choose, candidates: Container[str], view: str) -> Table:
    """Tells the format by the file's content, since its ending is often wrong."""
    if is_database(path):
        return read_database(path, view, choose)
    opener = _opener(path)
    with opener() as stream:
        start = stream.read(_PEEK_BYTES).removeprefix(_BYTE_ORDER_MARK).lstrip()
    if start.startswith(_PARQUET):
        return _read_parquet(str(path), opener, choose)
    if _JSON.match(start) or path.suffix in {".json", ".jsonl"}:
        return read_records(str(path), opener, choose, candidates)
    return read_delimited(str(path), opener, choose)


def _opener(path: Path) -> Opener:
    """Unpacks gzip, and refuses the archives that cannot be read."""
    with path.open("rb") as stream:
        start = stream.read(_PEEK_BYTES)
    if start.startswith((_ZIP, _OLD_EXCEL)):
        raise InputError(f"{path} is a spreadsheet or a zip archive. Save or unpack it as CSV.")
    open_file = gzip.open if start.startswith(_GZIP) else open
    return cast(Opener, partial(open_file, path, "rb"))


def _read_parquet(name: str, opener: Opener, choose: Choose) -> Table:
    import pyarrow.parquet  # slow to import

    with opener() as stream:
        file = pyarrow.parquet.ParquetFile(stream)
        names = file.schema_arrow.names
        keys, chosen = choose_columns(names, choose, name)
        table = file.read([names[position] for position in chosen.values()], use_threads=False)
    frame = table.rename_columns(list(chosen)).to_pandas(ignore_metadata=True)
    return Table(name, frame, keys, place=row_number)
