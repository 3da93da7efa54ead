"""Applies a catalog to the stored pages, as one edit.

A cell is written only when it differs from what the last catalog said, so a corrected catalog can be applied
again without undoing what a person has changed by hand in between.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, select

from wuti.collection.catalog import Entry, Match
from wuti.collection.database import Database
from wuti.collection.editing import drop_if_empty
from wuti.collection.history import Journal, Values
from wuti.collection.leaves import Grouping
from wuti.collection.queries import Condition
from wuti.collection.schema import files, pages, works
from wuti.collection.shelving import book_id
from wuti.collection.transcribing import lay_text
from wuti.errors import WutiError
from wuti.files import readable
from wuti.text.forms import simplified

_IDENTITY = ("calligrapher", "dynasty", "kind")
_LABEL = ("label", "subscript")
_NOTE = "note:"


@dataclass(eq=False)
class _Part:
    """A row, and the pages for which it is the most specific."""

    entry: Entry
    group: tuple[object, ...]
    """Rows that share this are one work, unless they differ in calligrapher, dynasty or kind."""
    name: str | None
    """A title for want of any other."""
    pages: list[int]


def pages_by_origin(database: Database, connection: Connection) -> dict[str, list[int]]:
    found = defaultdict(list)
    for path, page_id in connection.execute(select(files.c.path, files.c.page_id)):
        found[str(database.folder / path)].append(page_id)
    for manifest, page_id in connection.execute(
        select(pages.c.manifest, pages.c.id).where(pages.c.manifest.is_not(None))
    ):
        found[manifest].append(page_id)
    return found


def apply_catalog(
    journal: Journal, matches: Sequence[Match], pages_of: dict[str, list[int]]
) -> tuple[list[str], list[str]]:
    """Gives why rows were not applied, and warnings about those that were."""
    problems = [match.problem for match in matches if match.problem]
    warnings = [match.entry.warning for match in matches if match.entry.warning]
    homes = dict(journal.connection.execute(select(pages.c.id, pages.c.work_id)).all())
    groups = list(_works(_parts(matches, pages_of, homes, problems)))
    keys, taken = {key for group in groups if (key := _key(group))}, set[int]()
    for group in groups:
        taken.add(work_id := _gather(journal, group, keys, taken))
        warnings += _apply(journal, group, work_id)
    return problems, warnings


def _parts(
    matches: Sequence[Match], pages_of: dict[str, list[int]], homes: dict[int, int], problems: list[str]
) -> list[_Part]:
    owners: dict[int, tuple[Match, _Part]] = {}
    for match in sorted((match for match in matches if match.target), key=lambda match: len(match.target or "")):
        ids = list(dict.fromkeys(id for origin in match.origins for id in pages_of[origin]))
        entry, is_folder = match.entry, match.origins != [match.target]
        outer_match, outer = owners.get(ids[0], (None, None))
        if outer_match and outer and Path(outer_match.target or "") in Path(match.target or "").parents:
            # Its blank cells are filled from its folder's row. The folder's text is of all the folder's leaves.
            given = {name: value for name, value in entry.values.items() if value or name == "transcription"}
            given |= {"subscript": given.get("subscript")} if "label" in given else {}
            entry = replace(entry, values=outer.entry.values | given, notes=outer.entry.notes | entry.notes)
        elif outer and not is_folder:
            if (outer.entry.values, outer.entry.notes) != (entry.values, entry.notes):
                problems.append(
                    f"{entry.place}: {entry.file} is the same picture as in {outer.entry.place}, which stands"
                )
            continue
        if title := entry.values.get("title"):
            part = _Part(entry, (simplified(entry.values.get("book") or ""), simplified(title)), None, [])
        elif is_folder:
            part = _Part(entry, (match.target,), readable(Path(match.target or "").name), [])
        else:
            part = _Part(entry, outer.group if outer else (homes[ids[0]],), outer.name if outer else None, [])
        owners |= dict.fromkeys(ids, (match, part))
    for id, (_, part) in owners.items():
        part.pages.append(id)
    return list(dict.fromkeys(owners[id][1] for id in sorted(owners)))


def _works(parts: Sequence[_Part]) -> Iterator[list[_Part]]:
    groups = defaultdict(list)
    for part in parts:
        groups[part.group].append(part)
    for group in groups.values():
        # Curators often fill these in on a work's first row only, so a blank cell differs from nothing.
        telling = [name for name in _IDENTITY if len({simplified(it) for it in _said(group, name)}) > 1]
        split = defaultdict(list)
        for part in group:
            split[tuple(simplified(part.entry.values.get(name) or "") for name in telling)].append(part)
        yield from split.values()


def _said(group: Sequence[_Part], name: str) -> list[str]:
    return list(dict.fromkeys(value for part in group if (value := part.entry.values.get(name))))


def _key(group: Sequence[_Part]) -> str | None:
    """By which a later catalog finds the same work."""
    if not _said(group, "title"):
        return None
    identity = [simplified(next(iter(_said(group, name)), "")) for name in ("book", "title", *_IDENTITY)]
    return f"{Grouping.CATALOG}:{json.dumps(identity, ensure_ascii=False)}"


def _gather(journal: Journal, group: Sequence[_Part], keys: set[str], taken: set[int]) -> int:
    """Brings the group's pages into one work, and gives its number."""
    rows, key = [journal.row(pages, id) for part in group for id in part.pages], _key(group)
    held = Counter(row["work_id"] for row in rows)
    homes = {id: journal.row(works, id) for id in held}
    whole = [
        id
        for id in held
        if held[id] == len(journal.connection.scalars(select(pages.c.id).where(pages.c.work_id == id)).all())
    ]
    # A row that only adds to what is known of some leaves does not take them out of their work.
    stays = not key and not group[0].name
    free = [id for id in held if id not in taken and (stays or (id in whole and homes[id]["key"] not in keys))]
    if keyed := journal.rows(works, works.c.key == key) if key else None:
        work_id = keyed[0]["id"]
    elif free:
        work_id = max(free, key=lambda id: (homes[id]["revision"] > 0, held[id]))
    else:
        work_id = journal.insert(works, {"title": homes[rows[0]["work_id"]]["title"]})
    renamed = {"title": group[0].name} if group[0].name and set(held) != {work_id} else {}
    journal.update(works, journal.row(works, work_id), **renamed, **({"key": key} if key or renamed else {}))
    for row in rows:
        if row["work_id"] != work_id:
            journal.update(
                pages, row, work_id=work_id, **({} if row["label"] else _by_hand(homes[row["work_id"]], _LABEL))
            )
    for id in set(held) - {work_id}:
        if id in whole:  # What a person said of it passes to the work that takes its pages.
            work, said = journal.row(works, work_id), _by_hand(homes[id], (*_IDENTITY, "transcription"))
            journal.update(works, work, **{name: value for name, value in said.items() if not work[name]})
        drop_if_empty(journal, id)
    return int(work_id)


def _by_hand(work: Values, names: Sequence[str]) -> dict[str, Any]:
    return {name: work[name] for name in names if work[name] and work[name] != work["catalogued"].get(name)}


def _apply(journal: Journal, group: Sequence[_Part], work_id: int) -> list[str]:
    """What all of a work's rows agree on is said of the work, and the rest of each row's pages."""
    order = {
        row["id"]: place
        for place, row in enumerate(journal.rows(pages, pages.c.work_id == work_id, order=pages.c.place))
    }
    group = sorted(group, key=lambda part: min(order[id] for id in part.pages))
    covers_all = sum(len(part.pages) for part in group) == len(order)
    columns = {name for part in group for name in part.entry.values}
    said: dict[str, Any] = {name: next(iter(_said(group, name)), None) for name in columns}
    labels = {tuple(part.entry.values.get(name) for name in _LABEL) for part in group} - {(None, None)}
    one_label = len(labels) <= 1 and (covers_all or bool(_key(group)))
    if "label" in columns:
        said |= dict(zip(_LABEL, next(iter(labels)) if labels and one_label else (None, None), strict=True))
    texts = _said(group, "transcription")
    if len(texts) > 1:
        said["transcription"] = "\n".join(filter(None, (part.entry.values.get("transcription") for part in group)))
    notes = Counter(note for part in group for note in part.entry.notes.items())
    shared = {name: value for (name, value), count in notes.items() if count == len(group)}
    _merge(journal, works, work_id, said, shared)
    for part in group:
        label = {name: None if one_label else part.entry.values.get(name) for name in _LABEL if "label" in columns}
        for id in part.pages:
            _merge(journal, pages, id, label, {name: it for name, it in part.entry.notes.items() if name not in shared})
    if "transcription" not in said or journal.row(works, work_id)["transcription"] != said["transcription"]:
        return []
    # One text is the whole work's, whichever of its rows holds it. Several are each their own row's.
    runs: list[tuple[_Part, Condition]] = [(part, pages.c.id.in_(part.pages)) for part in group]
    if len(texts) <= 1:
        runs = [(max(group, key=lambda part: bool(part.entry.values.get("transcription"))), pages.c.work_id == work_id)]
    return [problem for part, which in runs if (problem := _lay(journal, part.entry, which, work_id))]


def _lay(journal: Journal, entry: Entry, which_pages: Condition, work_id: int) -> str | None:
    try:
        fit = lay_text(journal, which_pages, entry.values.get("transcription") or "")
    except WutiError as error:
        return f"{entry.place}: {error}"
    if fit.misfits:
        return f"{entry.place}: the text fits {fit.laid} of {fit.boxes} boxes; `wuti transcribe {work_id}` shows where"
    return None


def _merge(journal: Journal, table: Table, id: int, said: dict[str, Any], notes: dict[str, str]) -> None:
    row = journal.row(table, id)
    before = row["catalogued"]
    said = said | {name: None for name in before if name.startswith(_NOTE)}
    said |= {_NOTE + name: note for name, note in notes.items()}
    changed = {name: value for name, value in said.items() if value != before.get(name)}
    if set(_LABEL) & set(changed):
        changed |= {name: said[name] for name in _LABEL}
    values, kept_notes = {}, dict(row["notes"])
    for name, value in changed.items():
        if name.startswith(_NOTE):
            kept_notes[name.removeprefix(_NOTE)] = value
        elif name == "book":
            values["book_id"] = book_id(journal.connection, value)
        # An emptied cell takes back only what the catalog itself had said.
        elif value or (name in _LABEL and changed["label"]) or (row[name] == before.get(name) and name != "title"):
            values[name] = value
    journal.update(table, row, **values, notes=_filled(kept_notes), catalogued=_filled(before | said))


def _filled(mapping: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if value}
