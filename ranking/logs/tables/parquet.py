"""Parquet."""

from collections.abc import Iterator

import pyarrow as pa

from ranking.logs.tables.arrow_parts import arrow_parts, as_frame
from ranking.logs.tables.table import MEGABYTE, Header, Opener, Query, Table, row_number

_BATCH_ROWS = 2048  # few enough that long conversations fit in a part


def read_parquet(name: str, opener: Opener, query: Query) -> Iterator[Table]:
    """Reads the chosen columns, a part at a time. `name` is the file's."""
    import pyarrow.parquet  # slow to import

    with opener() as stream:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=MEGABYTE, pre_buffer=False)
        header = Header.of(file.schema_arrow.names, query.choose, name)
        schema = pa.schema([file.schema_arrow.field(position) for position in header.chosen.values()])
        batches = file.iter_batches(_BATCH_ROWS, columns=schema.names, use_threads=False)
        rows = 0
        for part, _ in arrow_parts(batches, schema, query.part_rows):
            yield Table(name, as_frame(part, list(header.chosen), rows), header.headings, place=row_number)
            rows += len(part)
