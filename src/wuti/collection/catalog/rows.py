"""Reads a curator's catalog, and finds the files that its rows mean."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from wuti.document.errors import HeaderError, TableError
from wuti.io.files import absolute, readable
from wuti.io.formats import SUFFIXES
from wuti.io.iiif import is_address
from wuti.io.tables import Row, load_table
from wuti.text.spelling import Label, folded, parse_kind, parse_script

_HEADERS = {
    "file": "file filename filepath 文件 文件名 文件名称 文件路径 档案 档名 档案名称",
    "work": "work title worktitle 作品 作品名 作品名称 题名 标题 名称 碑帖 品名",
    "calligrapher": "calligrapher artist author 书法家 书家 书者 作者",
    "dynasty": "dynasty period 朝代 时代",
    "script": "script 书体 字体",
    "book": "book 书名 书籍 丛帖",
    "text": "text transcription 释文 文本 原文 录文",
    "kind": "kind 版本 性质",
    "object": "object",
}
_FIELD_OF = {header: name for name, headers in _HEADERS.items() for header in headers.split()}
_STAND_INS = {"图像文件": "file", "责任者": "calligrapher", "年代": "dynasty", "索书号": "object"}
"""Headers that hold a field only where no other does: beside 朝代, 年代 is a date."""
_COLUMNS = {"work": "title", "text": "transcription"}


@dataclass(frozen=True)
class Entry:
    """One row."""

    place: str
    file: str
    values: dict[str, str | None]
    """By column of `works`, with `book` by name. Only columns that the catalog has."""
    notes: dict[str, str | None]
    warning: str | None


@dataclass(frozen=True)
class Catalog:
    file: Path
    entries: list[Entry]
    noted: tuple[str, ...] = ()
    """The columns that are no field's, and hold something."""

    @property
    def name(self) -> str:
        return readable(self.file.name)

    def target(self, entry: Entry) -> str:
        """The address or absolute path that a row names, as it stands."""
        name = entry.file.strip('"')
        return name if is_address(name) else str(absolute(self.file.parent / name.replace("\\", "/")))


@dataclass(frozen=True, eq=False)
class Match:
    entry: Entry
    target: str | None = None
    origins: list[str] = field(default_factory=list)
    """The files and manifests that it covers."""
    problem: str | None = None

    @property
    def is_folder(self) -> bool:
        return self.origins != [self.target]


def read_catalog(
    file: str | os.PathLike[str], *, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> Catalog:
    """`columns` gives the header that holds a field, where it is none of the usual: `{"file": "Shelfmark"}`."""
    chosen = {field_of(name) or name: header for name, header in (columns or {}).items()}
    if unknown := set(chosen) - set(_HEADERS):
        raise TableError(f"{', '.join(sorted(unknown))} is not among a catalog's fields: {', '.join(_HEADERS)}")
    # One header may hold several fields: a shelfmark can both find the file and name the work.
    mapped = {folded(header): " ".join(it for it in chosen if chosen[it] == header) for header in chosen.values()}

    def names_of(headers: list[str]) -> list[str]:
        """For each, its field's name and, after a colon, its name as a note."""
        usual = [field_of(header) for header in headers]
        names, notes = [], Counter[str]()
        for number, (header, name) in enumerate(zip(headers, usual, strict=True), start=1):
            if not name and (spare := field_of(header, _STAND_INS)) not in usual:
                usual[number - 1] = name = spare
            if name := mapped.get(folded(header)) or (None if name in chosen else name):
                # A shelfmark is also a note, where it is shown and found.
                names.append(
                    f"object:{header}" if name == "object" and name not in chosen and folded(header) != name else name
                )
            else:
                notes[note := header or f"column {number}"] += 1
                names.append(f":{note}" if notes[note] == 1 else f":{note} ({notes[note]})")
        return names

    try:
        rows = load_table(Path(file), {*mapped.values(), *({"file"} - set(chosen))}, names_of, encoding)
    except HeaderError as error:
        raise HeaderError(f"{error}; --column FIELD=HEADER says which column holds a field") from error
    noted = dict.fromkeys(name[1:] for row in rows for name in row.cells if name.startswith(":") and row.cells[name])
    return Catalog(absolute(file), [_entry(row, chosen) for row in rows], tuple(noted))


def field_of(header: str, known: Mapping[str, str] = _FIELD_OF) -> str | None:
    """Also for a header in two languages, such as "书体 (script)"."""
    parts = re.split(r"[(（/\n]|(?<=[^\x00-\x7f])\s*(?=[A-Za-z])|(?<=[A-Za-z])\s*(?=[^\x00-\x7f])", header)
    names = {known.get(folded(part)) for part in parts if folded(part)}
    return known.get(folded(header)) or (names.pop() if len(names) == 1 else None)


def _entry(row: Row, chosen: Mapping[str, str]) -> Entry:
    notes = {note: cell for name, cell in row.cells.items() if (note := name.partition(":")[2])}
    cells = {it: cell for name, cell in row.cells.items() for it in name.partition(":")[0].split()}
    file, script, warning = cells.pop("file"), cells.pop("script", None), None
    values = {_COLUMNS.get(name, name): cell or None for name, cell in cells.items()}
    notes |= {chosen[name]: (cells | {"file": file})[name] for name in ("file", "object") if name in chosen}
    if script is not None:
        notes["script"] = ""
        if not (label := parse_script(script)):
            warning = f"{row.place}: {script!r} is not one script that wuti knows, so it is kept as a note"
            label, notes["script"] = Label(), script
        values |= {"label": label.script, "subscript": label.subscript}
    if (kind := cells.get("kind")) is not None:
        values["kind"] = parse_kind(kind)
        notes["kind as given"] = "" if folded(kind) == values["kind"] else kind
    return Entry(row.place, file, values, {name: note or None for name, note in notes.items()}, warning)


def _loose(name: str) -> tuple[str, ...]:
    return PurePosixPath(unicodedata.normalize("NFC", name.strip('"')).casefold().replace("\\", "/")).parts


def _looser(parts: tuple[str, ...]) -> tuple[str, ...]:
    """Without a picture's suffix, and without the leading zeros that a spreadsheet drops from a number."""
    last = PurePosixPath(parts[-1])
    return *parts[:-1], re.sub(r"^0+(?=\d+$)", "", last.stem if last.suffix in SUFFIXES else last.name)


def match_rows(catalog: Catalog, origins: Mapping[str, Sequence[object]], at_hand: Iterable[str]) -> list[Match]:
    """A row means its exact path. Failing that, it means the one file or folder `at_hand` whose path ends so,
    whatever the letter case or the suffix: a shelfmark finds the scan that is named after it.

    `origins` has the pages of each file that is stored. Copies of a file are no rivals.
    """
    covers: dict[str, list[str]] = defaultdict(list)
    for origin in origins:
        for name in _with_folders(origin):
            covers[name].append(origin)
    by_last_part: dict[str, set[tuple[tuple[str, ...], str]]] = defaultdict(set)
    for name in {name for origin in at_hand if not is_address(origin) for name in _with_folders(origin)}:
        for parts in {_loose(name), _loose(os.path.splitext(name)[0] if covers[name] == [name] else name)}:  # noqa: PTH122
            by_last_part[_looser(parts)[-1]].add((parts, name))
    matches = []
    for entry in catalog.entries:
        target, ends = catalog.target(entry), _loose(entry.file)
        found = [target] if entry.file and covers.get(target) else []
        if not found and ends and not os.path.exists(target):  # noqa: PTH110
            near = by_last_part.get(_looser(ends)[-1], set())
            found = sorted(
                {name for parts, name in near if parts == _loose(target)}
                or {name for parts, name in near if parts[-len(ends) :] == ends}
                or {name for parts, name in near if _looser(parts)[-len(ends) :] == _looser(ends)}
            )
        if len(found) > 1 and len({frozenset(origins.get(name) or [name]) for name in found}) == 1:
            found = found[:1]
        if len(found) == 1 and covers[found[0]]:
            matches.append(Match(entry, found[0], covers[found[0]]))
        elif len(found) > 1:
            matches.append(Match(entry, problem=f"{entry.place}: {entry.file} could be {found[0]} or {found[1]}"))
        else:
            cause = f"{entry.file} matches no file or folder that was added" if entry.file else "it names no file"
            matches.append(Match(entry, problem=f"{entry.place}: {cause}"))
    return matches


def _with_folders(origin: str) -> list[str]:
    return [origin] if is_address(origin) else [origin, *map(str, Path(origin).parents)]
