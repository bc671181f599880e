"""Opens a source with the reader for its format."""

import gzip
import re
import zlib
from collections.abc import Callable, Container
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, cast

import pandas as pd
import pyarrow as pa

from ranking.errors import InputError
from ranking.logs.database import is_database, read_database
from ranking.logs.delimited import read_delimited
from ranking.logs.records import read_records
from ranking.logs.table import Choose, Table, choose_columns, row_number

Source = str | PathLike[str] | pd.DataFrame


class _Everything:
    def __contains__(self, _: object) -> bool:
        return True


EVERY_COLUMN = _Everything()


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"{path} cannot be read as UTF-8 text: {getattr(error, 'strerror', None) or error}."
        ) from error


def read_table(source: Source, choose: Choose, candidates: Container[str], view: str) -> Table:
    """`candidates` holds every key that `choose` could ask for. `view` is where an arena's database keeps the table."""
    if isinstance(source, pd.DataFrame):
        keys, chosen = choose_columns(source.columns, choose, "the DataFrame")
        frame = source.iloc[:, list(chosen.values())].set_axis(list(chosen), axis=1).reset_index(drop=True)
        return Table("the DataFrame", frame, keys, lambda row: f"row {source.index[row]}")
    path = Path(source)
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    try:
        return _read_file(path, choose, candidates, view)
    except UnicodeError as error:
        raise InputError(f'{path} is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).') from error
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def _read_file(path: Path, choose: Choose, candidates: Container[str], view: str) -> Table:
    if is_database(path):
        return read_database(path, view, choose)
    with path.open("rb") as stream:
        start = stream.read(4)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a spreadsheet or a zip archive. Save or unpack it as CSV.")
    opener = cast(Callable[[], IO[bytes]], partial(gzip.open if start.startswith(b"\x1f\x8b") else open, path, "rb"))
    with opener() as stream:
        start = stream.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"PAR1"):
        return _read_parquet(str(path), opener, choose)
    if re.match(rb"\{|\[\s*[\[\]{]", start) or {".json", ".jsonl"} & set(path.suffixes[-1:]):
        return read_records(str(path), opener, choose, candidates)
    return read_delimited(str(path), opener, choose)


def _read_parquet(name: str, opener: Callable[[], IO[bytes]], choose: Choose) -> Table:
    import pyarrow.parquet  # slow to import

    with opener() as stream:
        file = pyarrow.parquet.ParquetFile(stream)
        names = file.schema_arrow.names
        keys, chosen = choose_columns(names, choose, name)
        table = file.read([names[i] for i in chosen.values()], use_threads=False).rename_columns(list(chosen))
    return Table(name, table.to_pandas(ignore_metadata=True), keys, row_number)
