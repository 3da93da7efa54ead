"""Applies a catalog's claims, as one edit: first which pages are one work, and then what is said of each work."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Table, select

from wuti.collection.catalog.claims import FOLDER, GROUP, NOTE, Claim, claims_of
from wuti.collection.catalog.rows import Match
from wuti.collection.db.schema import pages, works
from wuti.collection.edit.history import Journal, Values
from wuti.collection.edit.labels import drop_if_empty
from wuti.collection.edit.transcription import lay_text, text_runs
from wuti.collection.ingest.storing import book_id
from wuti.document.errors import WutiError
from wuti.document.scripts import NONE

_DETAILS = ("title", "book", "calligrapher", "dynasty", "kind")
_LABEL = ("label", "subscript")
_HANDED_ON = ("title", "book_id", "calligrapher", "dynasty", "kind", *_LABEL, "viewing_direction", "notes", "curated")


@dataclass
class Applied:
    works: int = 0
    regrouped: int = 0
    """Pages that changed work."""
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def apply_catalog(journal: Journal, matches: Sequence[Match], pages_of: Mapping[str, list[int]]) -> Applied:
    applied = Applied(problems=[match.problem for match in matches if match.problem])
    applied.warnings = [match.entry.warning for match in matches if match.entry.warning]
    stored = journal.connection.execute(select(pages.c.id, pages.c.work_id, pages.c.claim)).all()
    before, homes = {row.id: row.claim for row in stored}, {row.id: row.work_id for row in stored}
    covered = claims_of(matches, pages_of, before, applied.problems)
    changed = {id: covered[id] for id in sorted(covered) if covered[id] != before[id]}
    touched = {homes[id] for id in changed}
    moves = _Regrouping(journal, homes, applied.warnings).plan(before, changed)
    for id, claim in changed.items():
        journal.update(pages, journal.row(pages, id), claim=claim, work_id=moves.get(id, homes[id]))
    applied.regrouped = sum(work != homes[id] for id, work in moves.items())
    for work_id in sorted(touched | set(moves.values())):
        if not (rows := journal.rows(pages, pages.c.work_id == work_id, order=pages.c.place)):
            drop_if_empty(journal, work_id)
            continue
        applied.works += 1
        _describe(journal, work_id, rows)
        retexted = {row["id"] for row in rows if _has_new_text(row, before[row["id"]]) or row["id"] in moves}
        applied.warnings += _lay(journal, work_id, rows, retexted)
        joined = any(moves.get(row["id"], 0) != homes[row["id"]] for row in rows if row["id"] in moves)
        if joined and (left := [row["id"] for row in rows if GROUP in row["claim"] and row["id"] not in covered]):
            applied.warnings.append(f"work {work_id} also holds page {left[0]}, which only an earlier catalog names")
    return applied


def _has_new_text(page: Values, before: Claim) -> bool:
    return bool(page["claim"].get("transcription") != before.get("transcription"))


class _Regrouping:
    def __init__(self, journal: Journal, homes: Mapping[int, int], warnings: list[str]) -> None:
        self._journal, self._homes, self._warnings = journal, homes, warnings
        self._sizes = Counter(homes.values())

    def plan(self, before: Mapping[int, Claim], changed: Mapping[int, Claim]) -> dict[int, int]:
        """The work of each page whose group has changed. Any other stays where a person may have put it."""
        arrivals, settled = defaultdict(list), defaultdict[str, Counter[int]](Counter)
        for id, claim in before.items():
            if (group := changed.get(id, claim).get(GROUP)) and group != claim.get(GROUP):
                arrivals[group].append(id)
            elif group:
                settled[group][self._homes[id]] += 1
        moves: dict[int, int] = {}
        for group, ids in arrivals.items():
            moves |= self._gather(ids, max(settled[group], key=settled[group].__getitem__, default=None))
        return moves

    def _gather(self, ids: Sequence[int], target: int | None) -> dict[int, int]:
        held = Counter(self._homes[id] for id in ids)
        whole = [self._journal.row(works, work) for work in held if held[work] == self._sizes[work]]
        if not target and whole:
            target = max(whole, key=lambda work: (work["curated"], held[work["id"]]))["id"]
        target = target or self._part_of(self._journal.row(works, self._homes[ids[0]]))
        # Merging would lose what a person said of one, or put it on the other's pages.
        apart = [work["id"] for work in whole if work["curated"] and work["id"] != target]
        self._warnings += [
            f"work {it} has been edited by hand, so it was not merged with work {target}" for it in apart
        ]
        return {id: self._homes[id] if self._homes[id] in apart else target for id in ids}

    def _part_of(self, work: Values) -> int:
        """A new work that starts with what was known of the one that it leaves, but for its text."""
        catalogued = {name: it for name, it in work["catalogued"].items() if name not in ("title", "transcription")}
        return self._journal.insert(works, {name: work[name] for name in _HANDED_ON} | {"catalogued": catalogued})


def _describe(journal: Journal, work_id: int, rows: Sequence[Values]) -> None:
    """What the pages' claims agree on is said of the work, and the rest of each page."""
    claims: list[Claim] = [row["claim"] for row in rows if row["claim"]]
    # Rows that neither name the work nor cover it speak only of their own leaves.
    speaks = len(claims) == len(rows) or any(GROUP in claim for claim in claims)
    values = defaultdict(list)
    for claim in claims:
        for name, value in claim.items():
            values[name].append(value)
    said = {name: values[name][0] for name in _DETAILS if name in values}
    if "title" not in said and FOLDER in values and not journal.row(works, work_id)["curated"]:
        said["title"] = values[FOLDER][0]
    if speaks:
        said |= {name: its[0] for name, its in values.items() if name.startswith(NOTE) and len(set(its)) == 1}
        said |= _work_label(claims)
        if texts := [text for _, text in text_runs(rows)]:
            said["transcription"] = "\n".join(texts)
    _merge(journal, works, journal.row(works, work_id), said)
    for row in rows:
        own = {name: value for name, value in row["claim"].items() if name.startswith(NOTE) and name not in said}
        if (label := _label(row["claim"])) != _label(said):
            own |= label
        _merge(journal, pages, row, own)


def _label(claim: Claim) -> Claim:
    return {name: claim[name] for name in _LABEL if name in claim}


def _work_label(claims: Sequence[Claim]) -> Claim:
    """Pages with no label of their own take the work's, so it must be one that they can safely take."""
    labels = Counter(tuple(_label(claim).items()) for claim in claims if claim.get("label", NONE) != NONE)
    everywhere = all("label" in claim for claim in claims)
    if len(labels) == 1 or (labels and everywhere):
        return dict(labels.most_common(1)[0][0])
    return {"label": NONE} if claims and everywhere else {}


def _merge(journal: Journal, table: Table, row: Values, said: Claim) -> None:
    """Writes what differs from the last time. What is no longer said is cleared, unless a person has changed it."""
    before, notes = row["catalogued"], dict(row["notes"])
    values: dict[str, Any] = {}
    for name in [name for name in before | said if before.get(name) != said.get(name)]:
        if name.startswith(NOTE):
            notes[name.removeprefix(NOTE)] = said.get(name)
        elif name == "book":
            values["book_id"] = book_id(journal.connection, said.get(name))
        elif name in _LABEL:
            if "label" in said or all(row[part] == before.get(part) for part in _LABEL):
                values |= {part: said.get(part) for part in _LABEL}
        elif name in said or (name != "title" and row[name] == before[name]):
            values[name] = said.get(name)
    if table is works and values.get("label", row["label"]) != row["label"]:
        values["reviewed"] = False
    journal.update(table, row, **values, notes={name: it for name, it in notes.items() if it}, catalogued=said)


def _lay(journal: Journal, work_id: int, rows: Sequence[Values], retexted: set[int]) -> list[str]:
    work = journal.row(works, work_id)
    if "transcription" in work["catalogued"] and work["transcription"] != work["catalogued"]["transcription"]:
        return []  # A person has given another since.
    runs, warnings = text_runs(rows), []
    if work["transcription"] is None and (emptied := retexted.difference(*(ids for ids, _ in runs))):
        runs.append((list(emptied), ""))
    inscriptions = work["with_inscriptions"]
    for ids, text in runs:
        try:
            if (
                retexted.intersection(ids)
                and (fit := lay_text(journal, [(pages.c.id.in_(ids), text)], inscriptions)).misfits
            ):
                fits = f"the text of {work['title'] or 'an untitled work'} fits {fit.laid} of {fit.boxes} boxes"
                warnings.append(f"{fits}; `wuti transcribe -C DIR {work_id}` shows where")
        except WutiError as error:
            warnings.append(f"work {work_id}: {error}")
    return warnings
