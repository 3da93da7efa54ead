"""Finds the pictures in a folder."""

import re
from collections.abc import Iterator
from pathlib import Path

from wuti.document.errors import ImageError
from wuti.io.formats import SUFFIXES, format_of

ANNOTATED_SUFFIX = ".wuti.jpg"
"""Ends the names of wuti's own pictures of results, which a later run must not take for pages."""
EXPORT_LIST = ".wuti-"
"""Starts the name of the hidden file in which an export lists what it wrote."""
_CAMERA_RAW = {".arw", ".cr2", ".dng", ".nef", ".nrw", ".pef", ".sr2", ".srw"}
"""These start like a TIFF."""


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts 2 before 10, whatever the letter case."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _place(entry: Path) -> tuple[object, str]:
    # Without its suffix, "3.png" comes before "3-2.png". But the dot in a folder's "vol 1.10" starts no suffix.
    return natural_key(entry.stem if entry.suffix.lower() in SUFFIXES else entry.name), entry.name


def files_in(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every picture at any depth, in natural order. What cannot be examined is given too, to be reported."""
    try:
        entries = sorted(folder.iterdir(), key=_place)
    except OSError:
        yield folder
        return
    above |= {folder.resolve()}
    for entry in entries:
        if entry.name.startswith(".") or entry.name.endswith(ANNOTATED_SUFFIX):
            continue
        try:
            if entry.is_dir():
                if entry.resolve() not in above:  # A link may lead back up.
                    yield from files_in(entry, above)
            elif entry.suffix.lower() in SUFFIXES or _looks_like_picture(entry):
                yield entry
        except OSError:
            yield entry


def exported_under(folder: Path) -> set[Path]:
    """What exports wrote. Their pictures are pages over again."""
    lists = [file for file in folder.rglob(f"{EXPORT_LIST}*") if file.is_file()]
    return {file.parent / name for file in lists for name in file.read_text("utf-8", "replace").splitlines()}


def _looks_like_picture(file: Path) -> bool:
    if file.suffix.lower() in _CAMERA_RAW or not file.is_file():
        return False
    try:
        return bool(format_of(file))
    except ImageError:
        return False
