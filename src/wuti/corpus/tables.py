"""Reads a CSV file as people save it: any usual separator, any letter case, title rows and empty rows."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from wuti.errors import CorpusError


def read_table(file: Path, required: tuple[str, ...]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row under the header that names the required columns, with its place for error messages."""
    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CorpusError(f"{file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise CorpusError(f"{file}: not UTF-8 text; save it as CSV UTF-8") from error
    try:
        for separator in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            headers = (["_".join(cell.lower().split()) for cell in row] for row in reader)
            if header := next((names for names in headers if set(required) <= set(names)), None):
                break
        else:
            raise CorpusError(f"{file}: no header row with the columns {', '.join(required)}")
        if repeated := sorted({name for name in header if name and header.count(name) > 1}):
            raise CorpusError(f"{file}: more than one column is named {', '.join(repeated)}")
        for row in reader:
            place, cells = f"{file}, line {reader.line_num}", [cell.strip() for cell in row]
            if any(cells[len(header) :]):
                raise CorpusError(f"{place}: more cells than the header has columns")
            if any(cells) and [cell.lower() for cell in cells] != header:
                yield place, dict(zip(header, cells + [""] * len(header), strict=False))
    except csv.Error as error:
        raise CorpusError(f"{file}: not a readable CSV file ({error})") from error
