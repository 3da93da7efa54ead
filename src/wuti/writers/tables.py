"""Writes rows as CSV or Parquet."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

Cell = str | int | float | bytes | None
Row = Sequence[Cell]
Writer = Callable[[Iterable[Row]], None]
_ROWS_IN_GROUP = 10_000


def csv_writer(stream: TextIO, columns: Iterable[str]) -> Writer:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    return lambda rows: writer.writerows([_inert(cell) for cell in row] for row in rows)


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")  # Unquoted, a bare return would start a row.
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith("\t") else cell


@contextmanager
def table_writer(file: Path, columns: Mapping[str, type]) -> Iterator[Writer]:
    """Parquet if the name says so, and else CSV with the mark by which Excel knows UTF-8."""
    if file.suffix.lower() != ".parquet":
        with file.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as stream:
            yield csv_writer(stream, columns)
        return
    import pyarrow as pa
    import pyarrow.parquet as pq

    kinds = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_(), bytes: pa.binary()}
    schema, group = pa.schema({name: kinds[kind] for name, kind in columns.items()}), list[Row]()

    def flush() -> None:
        if group:
            writer.write_table(pa.table(list(zip(*group, strict=True)), schema=schema))
            group.clear()

    def write(rows: Iterable[Row]) -> None:
        for row in rows:
            group.append(row)
            if len(group) >= _ROWS_IN_GROUP:
                flush()

    with file.open("wb") as binary, pq.ParquetWriter(binary, schema) as writer:
        yield write
        flush()
