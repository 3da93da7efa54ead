"""Every change that a person makes goes through a journal, so that it can be undone.

The history only grows: undoing an edit is a new edit, and redoing it is undoing that.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Select, Table, bindparam, delete, exists, insert, select, update
from sqlalchemy.exc import IntegrityError

from wuti.collection.db.database import Database
from wuti.collection.db.predictions import mark_stale, update_page_verdict, update_work_verdicts
from wuti.collection.db.queries import row_of
from wuti.collection.db.readings import Reading
from wuti.collection.db.schema import (
    CORNERS,
    SCORES,
    changes,
    characters,
    edits,
    files,
    metadata,
    pages,
    sections,
    stamps,
    works,
)
from wuti.document.errors import CollectionError, ConflictError, NotFoundError
from wuti.document.records import PastEdit

Values = Mapping[str, Any]
_ON_A_PAGE = (characters, sections, stamps)
_MOVES_VERDICT = {*CORNERS, "section_id", "role"}
_COMPUTED = {*SCORES, *Reading._fields, "match", "predicted", "also", "confidence", "mixed", "scores", "tally"}
_COMPUTED |= {"model", "revision", "stale", "corrected", "status", "characters", "modified"}
"""A later analysis may change these, which is no reason to refuse an undo."""
_BY_ID = {
    table: (
        update(table).where(table.c.id == bindparam("which")),
        delete(table).where(table.c.id == bindparam("which")),
    )
    for table in metadata.sorted_tables
    if "id" in table.c
}

_ORDER = "order"
"""The subject of a change to many characters of one page, each given as [position, line, id]."""
# Plain SQL: SQLAlchemy's handling of a row for each of a page's characters would cost more than SQLite's.
_RENUMBER = "UPDATE characters SET position = ?, line = ? WHERE id = ?"


class Journal:
    """The changes of one edit."""

    def __init__(self, connection: Connection, summary: str, undoes: int | None = None) -> None:
        self._connection, self.summary, self._undoes = connection, summary, undoes
        self._updates: list[tuple[Table, Values]] = []
        self._changes: list[Values] = []
        self.id: int | None = None
        """The edit's number, once anything has changed."""
        self._corrected: set[int] = set()
        self._reshaped: set[int] = set()
        self._pages: set[int] = set()
        self._restored: set[int] = set()
        self._works: set[int] = set()

    @property
    def connection(self) -> Connection:
        self.flush()
        return self._connection

    def flush(self) -> None:
        """Updates wait until something is read, and go in batches: one edit may change a whole page."""
        updates, self._updates = self._updates, []
        for (table, _), batch in groupby(updates, key=lambda it: (it[0], it[1].keys())):
            self._connection.execute(_BY_ID[table][0], [values for _, values in batch])

    def insert(self, table: Table, values: Values) -> int:
        id = self.connection.execute(insert(table), dict(values)).lastrowid
        row = dict(row_of(self.connection, table, id)._mapping)
        self._note(table, row, None, row)
        return id

    def update(self, table: Table, row: Values, **values: Any) -> None:
        if after := {name: value for name, value in values.items() if row[name] != value}:
            if "label" in after or "subscript" in after:  # They are one value.
                after |= {name: values.get(name, row[name]) for name in ("label", "subscript")}
            self._updates.append((table, after | {"which": row["id"]}))
            self._note(table, row, {name: row[name] for name in after}, after)

    def renumber(self, rows: Sequence[tuple[Values, int, int]]) -> None:
        """Gives characters of one page each a position and a line. As `update`, but quick for thousands."""
        if changed := [it for it in rows if it[0]["position"] != it[1] or it[0]["line"] != it[2]]:
            before = [(row["position"], row["line"], row["id"]) for row, _, _ in changed]
            after = [(position, line, row["id"]) for row, position, line in changed]
            self.connection.exec_driver_sql(_RENUMBER, after)
            self._record(_ORDER, page := changed[0][0]["page_id"], before, after)
            self._corrected.add(page)

    def delete(self, table: Table, row: Values) -> None:
        self.connection.execute(_BY_ID[table][1], {"which": row["id"]})
        self._note(table, row, dict(row), None)

    def row(self, table: Table, id: int) -> Values:
        return dict(row_of(self.connection, table, id)._mapping)

    def rows(self, table: Table, *where: Any, order: Any = None, only: Sequence[str] = ()) -> list[Values]:
        found = self.connection.execute(
            select(*table.c[tuple(only)] if only else table.c).where(*where).order_by(order, table.c.id)
        )
        names = list(found.keys())
        return [dict(zip(names, row, strict=True)) for row in found.all()]

    def _record(self, subject: str, row: int, before: object, after: object) -> None:
        if self.id is None:
            values = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "undoes": self._undoes}
            self.id = self.connection.execute(insert(edits), values).lastrowid
        self._changes.append({"edit_id": self.id, "subject": subject, "row": row, "before": before, "after": after})

    def _note(self, table: Table, row: Values, before: Values | None, after: Values | None) -> None:
        self._record(table.name, row["id"], before, after)
        if table in _ON_A_PAGE:
            self._corrected.add(row["page_id"])
            if table is not stamps and _MOVES_VERDICT & set(before or after or ()):
                self._reshaped.add(row["page_id"])
        elif table is pages:
            self._pages.add(row["id"])
            self._restored |= {row["id"]} if before is None else set()
            self._works |= {side["work_id"] for side in (before, after) if side and "work_id" in side}
        elif table is works:
            self._works.add(row["id"])

    def leaves_order_whole(self) -> bool:
        places = select(characters.c.position).order_by(characters.c.position)
        found = (self.connection.scalars(places.where(characters.c.page_id == id)).all() for id in self._corrected)
        return all(page == list(range(1, len(page) + 1)) for page in found)

    def close(self) -> None:
        """Brings what is computed up to date. Revisions tell an editor that its copy is old."""
        if self.id is None:
            return
        self.connection.execute(insert(changes), self._changes)
        self.connection.execute(_BY_ID[edits][0], {"which": self.id, "summary": self.summary})
        for id in self._corrected | self._pages:
            corrected = {"corrected": True} if id in self._corrected and id not in self._restored else {}
            revise = update(pages).where(pages.c.id == id).values(revision=pages.c.revision + 1, **corrected)
            if self.connection.execute(revise).rowcount and id in self._reshaped:
                update_page_verdict(self.connection, id)
        for id in self._works:
            self.connection.execute(update(works).where(works.c.id == id).values(revision=works.c.revision + 1))
            mark_stale(self.connection, id)
        update_work_verdicts(self.connection)


@contextmanager
def journalling(database: Database, summary: str, dry_run: bool = False) -> Iterator[Journal]:
    with database.writing() as connection:
        yield (journal := Journal(connection, summary))
        if dry_run:
            connection.rollback()
        else:
            journal.close()


_UNDOING = edits.alias()
_UNDONE = exists().where(_UNDOING.c.undoes == edits.c.id)


def load_history(connection: Connection, limit: int | None) -> list[PastEdit]:
    """The latest first."""
    query = select(edits, _UNDONE.label("undone")).order_by(edits.c.id.desc()).limit(limit)
    return [PastEdit(**row) for row in connection.execute(query).mappings()]


def characters_changed(edit_id: int) -> Select[Any]:
    return select(changes.c.row).where(changes.c.edit_id == edit_id, changes.c.subject == characters.name)


def _latest_in_force(history: list[PastEdit]) -> int:
    """The edit to undo next: the latest that stands, and that is no undoing unless it redoes something."""
    redoes: dict[int | None, bool] = {None: False}
    for edit in reversed(history):
        redoes[edit.id] = not redoes[edit.undoes]
    if latest := next((edit for edit in history if redoes[edit.id] and not edit.undone), None):
        return latest.id
    raise CollectionError("there is nothing to undo")


def undo(database: Database, edit_id: int | None) -> PastEdit:
    """Gives the new edit that does the undoing."""
    with database.writing() as connection:
        edit = row_of(connection, edits, edit_id or _latest_in_force(load_history(connection, None)))
        if connection.scalar(select(edits.c.id).where(edits.c.undoes == edit.id)):
            raise ConflictError(f"edit {edit.id} is already undone")
        summary = edit.summary.removeprefix("undo: ") if edit.summary.startswith("undo: ") else f"undo: {edit.summary}"
        journal = Journal(connection, summary, edit.id)
        past = select(changes).where(changes.c.edit_id == edit.id).order_by(changes.c.id.desc())
        unchanged = {it["id"]: it for it in journal.rows(characters, characters.c.id.in_(characters_changed(edit.id)))}
        try:
            for change in connection.execute(past):
                if change.subject == _ORDER:
                    _reverse_order(journal, change.row, change.before, change.after)
                    unchanged.clear()
                    continue
                table = metadata.tables[change.subject]
                row = unchanged.pop(change.row, None) if table is characters else None
                if change.after is None:
                    _restore(journal, table, change.before)
                else:
                    _reverse(journal, table, row or journal.row(table, change.row), change.before, change.after)
            journal.flush()
            if not journal.leaves_order_whole():
                raise ConflictError
        except (IntegrityError, NotFoundError, ConflictError) as error:
            raise ConflictError(
                f"edit {edit.id} cannot be undone until what was edited or added there since is undone or removed"
            ) from error
        journal.close()
        return load_history(connection, 1)[0]


def _restore(journal: Journal, table: Table, before: Values) -> None:
    if table is files:
        same = (files.c.digest == before["digest"], files.c.number == before["number"])
        page = journal.row(pages, before["page_id"])
        doubles = select(pages).join(files).where(*same, pages.c.id != page["id"])
        if page["manifest"]:  # Other canvases may show the same picture.
            doubles = doubles.where(pages.c.manifest.is_(None) | (pages.c.place == page["place"]))
        if journal.connection.execute(doubles).first():
            raise ConflictError
    journal.insert(table, before)


def _reverse_order(journal: Journal, page: int, before: list[list[int]], after: list[list[int]]) -> None:
    rows = journal.rows(characters, characters.c.page_id == page, only=("position", "line", "id", "page_id"))
    placed: dict[tuple[int, ...], Values] = {(row["position"], row["line"], row["id"]): row for row in rows}
    if not all(tuple(now) in placed for now in after):
        raise ConflictError
    journal.renumber([(placed[tuple(now)], old[0], old[1]) for old, now in zip(before, after, strict=True)])


def _reverse(journal: Journal, table: Table, row: Values, before: Values | None, after: Values) -> None:
    if any(row[name] != value for name, value in after.items() if name not in _COMPUTED):
        raise ConflictError
    if before is None:
        journal.delete(table, row)
    else:
        journal.update(table, row, **before)
