"""Writes batches of rows as CSV, JSON Lines or Parquet."""

import csv
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa

from arena.errors import SetupError
from arena.exchange.layouts import Row
from ranking.toolkit import for_spreadsheet

Writer = Callable[[Path, dict[str, Any], Iterable[list[Row]]], None]


def write_csv(path: Path, columns: dict[str, Any], batches: Iterable[list[Row]]) -> None:
    def cell(value: object) -> object:
        if isinstance(value, str):
            return for_spreadsheet(value)
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        for batch in batches:
            writer.writerows([cell(row[name]) for name in columns] for row in batch)


def _write_json_lines(path: Path, columns: dict[str, Any], batches: Iterable[list[Row]]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for batch in batches:
            file.writelines(json.dumps({name: row[name] for name in columns}) + "\n" for row in batch)


def _write_parquet(path: Path, columns: dict[str, Any], batches: Iterable[list[Row]]) -> None:
    import pyarrow.parquet  # slow to import

    schema = pa.schema(columns)
    as_read = pa.schema({name: pa.string() if pa.types.is_timestamp(kind) else kind for name, kind in columns.items()})
    with pyarrow.parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in filter(None, batches):
            writer.write_table(pa.Table.from_pylist(batch, as_read).cast(schema))


_WRITERS: dict[str, Writer] = {".csv": write_csv, ".jsonl": _write_json_lines, ".parquet": _write_parquet}


def writer_for(path: Path) -> Writer:
    """The writer for the format that the file's name ends in."""
    if path.suffix.lower() not in _WRITERS:
        raise SetupError(f"{path} must end in .csv, .jsonl or .parquet, which chooses the format.")
    return _WRITERS[path.suffix.lower()]
