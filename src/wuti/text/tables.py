"""Reads a table as people save it: CSV with any usual separator or an Excel workbook, with title and empty rows."""

import csv
import io
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zipfile import BadZipFile

from wuti.errors import HeaderError, TableError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs", "cp1252")
"""What Excel writes, in Chinese and Western settings."""
_Grid = Iterable[tuple[str, list[str]]]


@dataclass(frozen=True)
class Row:
    place: str
    """The file and line, for messages."""
    cells: dict[str, str]


def plain_name(header: str) -> str:
    return "_".join(header.lower().split())


def read_table(
    file: Path, required: Collection[str], name: Callable[[str], str] = plain_name, encoding: str | None = None
) -> list[Row]:
    """The rows under the header that has the required columns. `name` gives a column's name from its header."""
    data = _content(file)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TableError(f"{file}: an old or password-protected workbook; save it as .xlsx or CSV")
    if data.startswith(b"PK\x03\x04"):
        tables = [rows for sheet in _sheets(file, data) if (rows := _under_header(sheet, required, name)) is not None]
    else:
        text = _decoded(file, data, encoding)
        readings = (_under_header(_lines(file, text, separator), required, name) for separator in ",;\t|")
        tables = next(([rows] for rows in readings if rows is not None), [])
    if not tables:
        raise HeaderError(f"{file}: no header row with the column{'s' * (len(required) > 1)} {', '.join(required)}")
    return [row for rows in tables for row in rows]


def read_text(file: Path, encoding: str | None = None) -> str:
    return _decoded(file, _content(file), encoding)


def _content(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise TableError(f"{file}: {error.strerror}") from error


def _decoded(file: Path, data: bytes, encoding: str | None) -> str:
    import chardet

    try:
        encoding = encoding or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
        return data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise TableError(f"{file}: cannot be read as {encoding or 'any'} text; save it as CSV UTF-8") from error


def _lines(file: Path, text: str, separator: str) -> _Grid:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield f"{file}, line {reader.line_num}", cells
    except csv.Error as error:
        raise TableError(f"{file}: not a readable CSV file ({error})") from error


def _sheets(file: Path, data: bytes) -> Iterator[_Grid]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # It warns of styles and validation, which are not read.
            workbook = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except (BadZipFile, OSError, KeyError, ValueError, SyntaxError, TypeError) as error:
        raise TableError(f"{file}: not a readable .xlsx workbook") from error
    for sheet in workbook.worksheets:
        if sheet.sheet_state != "visible":
            continue
        grid = [[_text(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]
        for merged in sheet.merged_cells.ranges:  # A cell merged down over a work's leaves speaks for each.
            for cells in grid[merged.min_row : merged.max_row]:
                cells[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
        yield [(f"{file}, {sheet.title}, row {number}", cells) for number, cells in enumerate(grid, start=1)]


def _text(value: object, style: str) -> str:
    if isinstance(value, int) and set(style) == {"0"}:  # A shelfmark that Excel shows as 00123.
        return str(value).zfill(len(style))
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _under_header(grid: _Grid, required: Collection[str], name: Callable[[str], str]) -> list[Row] | None:
    lines = ((place, [cell.strip() for cell in cells]) for place, cells in grid)
    for place, headers in lines:  # noqa: B007  # The place is used after the loop.
        if set(required) <= set(names := [name(header) for header in headers]):
            break
    else:
        return None
    for repeated in filter(None, names):
        if len(same := [header for header, its in zip(headers, names, strict=True) if its == repeated]) > 1:
            raise HeaderError(f"{place}: more than one column is named {repeated} ({', '.join(same)})")
    rows, again = [], [header.casefold() for header in headers]
    for place, cells in lines:
        if any(cells[len(names) :]):
            raise TableError(f"{place}: more cells than the header has columns")
        if any(cells) and [cell.casefold() for cell in cells] != again:
            rows.append(Row(place, dict(zip(names, cells + [""] * len(names), strict=False))))
    return rows
