"""Works out what a catalog says of each page.

Each page keeps what catalogs last said of it, as a claim. A catalog changes only the columns that it has, and only
pages whose claims change are touched. So catalogs can be partial, corrected and repeated.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection, select

from wuti.collection.catalog.rows import Entry, Match
from wuti.collection.db.database import Database
from wuti.collection.db.schema import files, pages
from wuti.io.files import readable
from wuti.text.forms import simplified
from wuti.text.spelling import folded

Claim = dict[str, str]
"""By column of `works`, with `book` by name, and with the keys below."""
NOTE = "note:"
"""Starts the key of a note."""
GROUP = "group"
"""Pages that share it are one work."""
FOLDER = "folder"
"""The name of the folder that its row named: a title for want of any other."""
TEXT_ROW = "text row"
"""Pages that share it share their transcription."""
_TELLING = ("calligrapher", "dynasty", "kind", "object")
_GENERIC = {"untitled", "couplet", "无题", "未命名", "对联", "楹联", "条幅", "扇面", "书法", "尺牍", "信札"}


def pages_by_origin(database: Database, connection: Connection) -> dict[str, list[int]]:
    found = defaultdict(list)
    for path, page_id in connection.execute(select(files.c.path, files.c.page_id)):
        found[str(database.folder / path)].append(page_id)
    for manifest, id in connection.execute(select(pages.c.manifest, pages.c.id).where(pages.c.manifest.is_not(None))):
        found[manifest].append(id)
    return found


def claims_of(
    matches: Sequence[Match], pages_of: Mapping[str, list[int]], before: Mapping[int, Claim], problems: list[str]
) -> dict[int, Claim]:
    """The new claim of each page that the rows cover. A leaf's row refines its folder's."""
    rows: dict[int, list[Match]] = defaultdict(list)
    for match in sorted(_filled_down(matches), key=lambda match: len(Path(match.target or "").parts)):
        rival = None
        for id in dict.fromkeys(id for origin in match.origins for id in pages_of[origin]):
            if not rows[id] or Path(rows[id][-1].target or "") in Path(match.target or "").parents:
                rows[id].append(match)
            elif _cells(rows[id][-1].entry) != _cells(match.entry):
                rival = rows[id][-1].entry
        if rival:
            problems.append(f"{match.entry.place}: not applied to the same picture as {rival.place}, which differs")
    return {id: _claim(before.get(id, {}), its) for id, its in rows.items()}


def _cells(entry: Entry) -> dict[str, str | None]:
    return entry.values | {NOTE + name: note for name, note in entry.notes.items()}


def _filled_down(matches: Sequence[Match]) -> Iterator[Match]:
    """Curators often give a work's details on one of its rows only. The nearest above counts, or else the first."""
    matches = [match for match in matches if match.target]
    given: dict[str | None, dict[str, str]] = defaultdict(dict)
    for match in reversed(matches):
        given[_title(match.entry.values)] |= _details(match.entry)
    for match in matches:
        if title := _title(match.entry.values):
            given[title] |= _details(match.entry)
            match = replace(match, entry=replace(match.entry, values=match.entry.values | given[title]))
        yield match


def _details(entry: Entry) -> dict[str, str]:
    return {name: value for name in _TELLING if (value := entry.values.get(name))}


def _title(values: Mapping[str, str | None]) -> str | None:
    """With its book, in one form. None for a title that many unrelated objects have."""
    book, title = (" ".join((values.get(name) or "").split()) for name in ("book", "title"))
    return simplified(f"{book}/{title}") if title and folded(title) not in _GENERIC else None


def _claim(before: Claim, rows: Sequence[Match]) -> Claim:
    cells: dict[str, str | None] = {}
    for match in rows:
        own = _cells(match.entry)
        cells |= {name: value for name, value in own.items() if value or name not in cells}
        if own.get("label"):
            cells["subscript"] = own["subscript"]
        if own.get("transcription"):
            cells[TEXT_ROW] = readable(Path(match.target or "").name)
        if match.is_folder:
            cells[FOLDER] = readable(Path(match.target or "").name)
    claim = {name: value for name, value in (before | cells).items() if value}
    if "transcription" not in claim:
        claim.pop(TEXT_ROW, None)
    # The innermost row that can name a work decides which.
    namer = next((match for match in reversed(rows) if match.entry.values.get("title") or match.is_folder), None)
    if title := _title(claim):
        claim[GROUP] = json.dumps([title, *(simplified(claim.get(name, "")) for name in _TELLING)], ensure_ascii=False)
    elif namer:
        claim[GROUP] = claim.get("object") or readable(namer.target or "")
    return claim
