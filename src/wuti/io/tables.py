"""Reads a table as people save it: CSV with any usual separator or an Excel workbook, with title and empty rows."""

import csv
import io
import warnings
import zlib
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, tee
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from wuti.document.errors import HeaderError, TableError

_MOST_BYTES, _MOST_ROWS, _MOST_CELLS = 100_000_000, 200_000, 5_000_000
_SEPARATORS = ",;\t|"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs", "cp1252")
"""What Excel writes, in Chinese and Western settings."""
_LEAST_CONFIDENCE, _GBK_LEAD, _LEAD = 0.015, 3, 8
"""How plainly an encoding must win. Classical text in GBK is often taken for Big5, and seldom the other way round."""
_ADVICE = "save it as UTF-8, or name its encoding with --encoding, such as gb18030 or big5"
_Line = tuple[str, list[str]]
"""A row's place, and its cells."""
_Namer = Callable[[list[str]], list[str]]


@dataclass(frozen=True)
class Row:
    place: str
    """The file and line, for messages."""
    cells: dict[str, str]


def load_table(file: Path, required: Collection[str], name: _Namer, encoding: str | None = None) -> list[Row]:
    """The rows under the header that has the required columns. `name` names the headers' columns; "" drops one."""
    if (start := _content(file, 4)) == b"\xd0\xcf\x11\xe0":
        raise TableError(f"{file}: an old or password-protected workbook; save it as .xlsx or CSV")

    def header(lines: Iterable[_Line]) -> int | None:
        return next((index for index, (_, cells) in enumerate(lines) if {*required} <= {*name(cells)}), None)

    if start == b"PK\x03\x04":
        sheets = _sheets(file)
    else:
        text = load_text(file, encoding)
        _check_size(file, 0, max(map(text.count, _SEPARATORS)))
        separator = next((it for it in _SEPARATORS if header(_lines(file, text, it, strict=False)) is not None), None)
        sheets = [list(_lines(file, text, separator, strict=True))] if separator else []
    if not (tables := [lines[index:] for lines in sheets if (index := header(lines)) is not None]):
        raise HeaderError(f"{file}: no header row with the column{'s' * (len(required) > 1)} {', '.join(required)}")
    return [row for lines in tables for row in _rows(lines, name)]


def load_text(file: Path, encoding: str | None = None, advice: str = _ADVICE) -> str:
    data = _content(file, _MOST_BYTES + 1)
    _check_bytes(file, len(data))
    if not (encoding := encoding or _encoding(data)):
        raise TableError(f"{file}: its encoding is ambiguous; {advice}")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise TableError(f"{file}: cannot be read as {encoding} text; {advice}") from error


def _content(file: Path, size: int) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(size)
    except OSError as error:
        raise TableError(f"{file}: {error.strerror}") from error


def _encoding(data: bytes) -> str | None:
    import chardet

    best, *others = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
    )
    name = (best["encoding"] or "utf-8").lower()
    # Nearly any bytes are valid Windows-1252, so it casts no doubt on the others.
    rival = max((it["confidence"] for it in others if it["encoding"] != "Windows-1252"), default=0)
    needed = max(_LEAST_CONFIDENCE, rival * (_GBK_LEAD if name == "gb18030" else _LEAD))
    return name if name.startswith("utf") or data.isascii() or best["confidence"] >= needed else None


def _check_bytes(file: Path, size: int) -> None:
    if size > _MOST_BYTES:
        raise TableError(f"{file}: over the limit of {_MOST_BYTES // 10**6} MB of text")


def _check_size(file: Path, rows: int, cells: int) -> None:
    if rows > _MOST_ROWS or cells > _MOST_CELLS:
        raise TableError(f"{file}: over the limit of {_MOST_ROWS:,} rows or {_MOST_CELLS:,} cells")


def _lines(file: Path, text: str, separator: str, strict: bool) -> Iterator[_Line]:
    """A cell may span lines only if it is quoted by the rules, or one stray quote would swallow the rows below."""
    source, again = tee(io.StringIO(text + "\n", newline=None))
    reader, rows, width, start = csv.reader(source, delimiter=separator, skipinitialspace=True), 0, 0, 1
    try:
        for cells in reader:
            read = list(islice(again, reader.line_num + 1 - start))
            if strict and any("\n" in cell for cell in cells):
                next(csv.reader(read, reader.dialect, strict=True))
            if any(cells := [cell.strip() for cell in cells]):
                _check_size(file, rows := rows + 1, rows * (width := max(width, len(cells))))
                yield f"{file}, line {start}", cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"{file}, line {start}: a quotation mark is not closed, or a cell is too long") from error


def _sheets(file: Path) -> list[list[_Line]]:
    import openpyxl

    try:
        # It warns of styles and validation, which are not read.
        with file.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            _check_bytes(file, sum(it.file_size for it in ZipFile(stream).infolist() if "/media/" not in it.filename))
            workbook = openpyxl.load_workbook(stream, read_only=True, keep_links=False)
            sheets, rows, cells = [], 0, 0
            for sheet in workbook.worksheets:
                if sheet.sheet_state == "visible" and (lines := _sheet(file, sheet, rows, cells)):
                    sheets.append(lines)
                    rows, cells = rows + len(lines), cells + len(lines) * len(lines[0][1])
            return sheets
    except (BadZipFile, zlib.error, OSError, LookupError, ValueError, SyntaxError, TypeError) as error:
        raise TableError(f"{file}: not a readable .xlsx workbook") from error


def _sheet(file: Path, sheet: Any, rows: int, cells: int) -> list[_Line]:
    """Through openpyxl's parser, since its worksheets either fill in every empty cell or omit merged ranges."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    grid: dict[int, dict[int, str]] = {}
    book, width = sheet.parent, 0
    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        for number, row in parser.parse():
            filled = (ReadOnlyCell(sheet, **cell) for cell in row if cell["value"] is not None)
            if texts := {it.column: text for it in filled if (text := _text(it.value, it.number_format))}:
                grid[number], width = texts, max(width, *texts)
                _check_size(file, rows + len(grid), cells + len(grid) * width)
    numbers = sorted(grid)
    # A cell merged down over a work's leaves speaks for each.
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        for number in numbers[bisect_right(numbers, merged.min_row) : bisect_right(numbers, merged.max_row)]:
            grid[number][merged.min_col] = grid.get(merged.min_row, {}).get(merged.min_col, "")
    columns = range(1, width + 1)
    return [(f"{file}, {sheet.title}, row {row}", [grid[row].get(it, "") for it in columns]) for row in numbers]


def _text(value: object, style: str | None) -> str:
    if isinstance(value, int) and style and set(style) == {"0"}:  # A shelfmark that Excel shows as 00123.
        return str(value).zfill(len(style))
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value).strip()


def _rows(lines: list[_Line], name: _Namer) -> Iterator[Row]:
    """The first line is the header."""
    (place, headers), *body = lines
    names, seen = name(headers), dict[str, str]()
    for its, header in zip(names, headers, strict=True):
        if its and its in seen:
            raise HeaderError(f"{place}: more than one column is named {its} ({seen[its]}, {header})")
        seen[its] = header
    again = [header.casefold() for header in headers]
    for place, cells in body:
        if any(cells[len(names) :]):
            raise TableError(f"{place}: more cells than the header has columns")
        if [cell.casefold() for cell in cells] != again:
            yield Row(place, {its: cell for its, cell in zip(names, cells + [""] * len(names), strict=False) if its})
