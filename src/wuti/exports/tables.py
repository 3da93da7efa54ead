"""Writes rows as CSV or Parquet."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

Row = Sequence[str | int | float]
_ROWS_IN_GROUP = 20_000


def write_csv(stream: TextIO, columns: Iterable[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_inert(cell) for cell in row] for row in rows)


def _inert(cell: str | int | float) -> str | int | float:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def write_table(file: Path, columns: Mapping[str, type], rows: Iterable[Row]) -> None:
    """Parquet if the name says so, and else CSV with the mark by which Excel knows UTF-8."""
    if file.suffix.lower() != ".parquet":
        with file.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as stream:
            write_csv(stream, columns, rows)
        return
    import pyarrow as pa
    import pyarrow.parquet as pq

    kinds = {str: pa.string(), int: pa.int64(), float: pa.float64()}
    schema, remaining = pa.schema({name: kinds[kind] for name, kind in columns.items()}), iter(rows)
    with file.open("wb") as binary, pq.ParquetWriter(binary, schema) as writer:
        while group := list(islice(remaining, _ROWS_IN_GROUP)):
            writer.write_table(pa.table(list(zip(*group, strict=True)), schema=schema))
