"""Puts one leaf in its place: as a new page, or as another file of a page that is already there."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, exists, insert, select, update
from sqlalchemy.dialects.sqlite import insert as upsert

from wuti.collection.database import Database
from wuti.collection.leaves import Grouping, Leaf
from wuti.collection.originals import Fingerprint, files_of, is_intact
from wuti.collection.predictions import mark_stale, page_values, store_layout
from wuti.collection.queries import row_of
from wuti.collection.schema import books, files, pages, works
from wuti.files import readable
from wuti.images.iiif import is_address
from wuti.layout.direction import Direction
from wuti.pipeline.analysis import Analysis

_AT_PATH = select(files).where(files.c.path == bindparam("path"), files.c.number == bindparam("number"))
_SAME_BYTES = select(files.c.page_id).where(
    files.c.digest == bindparam("digest"), files.c.number == bindparam("number")
)
_SAME_PIXELS = select(pages.c.id).where(pages.c.pixels == bindparam("pixels")).order_by(pages.c.id)
_KEYED = select(works.c.id, works.c.revision).where(works.c.key == bindparam("key"))
_LINK = insert(files).prefix_with("OR REPLACE")


def book_id(connection: Connection, title: str | None) -> int | None:
    if not title:
        return None
    connection.execute(upsert(books).values(title=title).on_conflict_do_nothing())
    return int(connection.execute(select(books.c.id).where(books.c.title == title)).scalar_one())


def file_row(database: Database, connection: Connection, leaf: Leaf) -> Row[Any] | None:
    return connection.execute(_AT_PATH, {"path": _path(database, leaf), "number": leaf.source.page}).first()


def _path(database: Database, leaf: Leaf) -> str:
    assert isinstance(leaf.source.content, Path)
    return database.stored_path(leaf.source.content if leaf.manifest else Path(leaf.origin))


def page_with_bytes(connection: Connection, leaf: Leaf, file: Fingerprint) -> int | None:
    page_id: int | None = connection.scalar(_SAME_BYTES, {"digest": file.digest, "number": leaf.source.page})
    return page_id


class Shelver:
    def __init__(self, database: Database, connection: Connection, leaf: Leaf, file: Fingerprint) -> None:
        self._database, self._connection, self._file, self._title = database, connection, file, leaf.title
        self._path = _path(database, leaf)
        inside = not (is_address(leaf.origin) or Path(self._path).is_absolute())
        self._leaf = replace(leaf, origin=self._path) if inside else leaf
        self._key = self._leaf.work_key(file.digest)

    def known_page(self, pixels: str | None) -> int | None:
        """The page with these bytes, or with these pixels if it was only saved again.

        Two volumes may each have an identical blank leaf, so pixels count only for a file that is one picture, or
        that has taken the place of the page's own.
        """
        if (page_id := page_with_bytes(self._connection, self._leaf, self._file)) or not pixels:
            return page_id
        for page_id in self._connection.scalars(_SAME_PIXELS, {"pixels": pixels}).all():
            known = files_of(self._connection, page_id)
            alone = self._leaf.source.pages == 1 and all(row.pages == 1 for row in known)
            displaced = all(row.path == self._path and row.digest != self._file.digest for row in known)
            if alone or displaced:
                return int(page_id)
        return None

    def store(self, analysis: Analysis, model: str, direction: Direction) -> int:
        """Gives the number of its work."""
        work_id = self._work()
        values = page_values(analysis.result) | self._whereabouts()
        values |= {"work_id": work_id, "pixels": analysis.pixels, "model": model, "direction": direction}
        page_id = self._connection.execute(insert(pages), values).lastrowid
        store_layout(self._connection, page_id, analysis.result)
        self._link(page_id)
        mark_stale(self._connection, work_id)
        return work_id

    def recognise(self, page_id: int) -> bool:
        """Notes that this file too holds the page. Gives whether the page had no other left, and so has moved."""
        known = files_of(self._connection, page_id)
        lost = [row.id for row in known if not is_intact(self._database, row)]
        moved = len(lost) == len(known)
        self._connection.execute(delete(files).where(files.c.id.in_(lost)))
        self._link(page_id)
        page = row_of(self._connection, pages, page_id)
        regrouped = self._regroup(page, moved)
        # A second copy does not rename a page. A manifest may reorder its own.
        if self._leaf.manifest:
            renamed = page.manifest == self._leaf.manifest.address
        else:
            renamed = not page.manifest and (moved or known[0].id in lost)
        if regrouped or renamed:
            self._connection.execute(update(pages).where(pages.c.id == page_id), self._whereabouts())
        return moved

    def _whereabouts(self) -> dict[str, Any]:
        leaf, manifest = self._leaf, self._leaf.manifest
        return {
            "source": readable(leaf.origin),
            "number": leaf.source.page,
            "place": leaf.place,
            "manifest": manifest and manifest.address,
            "caption": manifest and manifest.canvases[leaf.canvas - 1].caption,
        }

    def _link(self, page_id: int) -> None:
        source = self._leaf.source
        values = {"page_id": page_id, "path": self._path, "number": source.page, "frame": source.frame}
        self._connection.execute(_LINK, values | vars(self._file) | {"pages": source.pages})

    def _work(self) -> int:
        if work := self._connection.execute(_KEYED, {"key": self._key}).first():
            return int(work.id)
        values: dict[str, Any] = {"key": self._key, "title": self._title}
        if manifest := self._leaf.manifest:
            values |= {"notes": manifest.notes, "viewing_direction": manifest.viewing_direction}
            values |= {"book_id": book_id(self._connection, manifest.book)}
        return self._connection.execute(insert(works), values).lastrowid

    def _regroup(self, page: Row[Any], moved: bool) -> bool:
        """A work follows its file or folder. A page changes work only if no one has edited the one it leaves."""
        work, grouping = row_of(self._connection, works, page.work_id), self._leaf.grouping
        was, _, home = (work.key or "").partition(":")
        if work.key == self._key or was in ("", Grouping.CATALOG, Grouping.MANIFEST):
            return False
        if moved and was == grouping and (was == Grouping.FILE or not (self._database.folder / home).exists()):
            newcomer = self._connection.execute(_KEYED, {"key": self._key}).first()
            if newcomer and newcomer.revision:
                return False
            if newcomer:  # Made for new pages that came first.
                self._move(pages.c.work_id == newcomer.id, newcomer.id, work.id)
            self._connection.execute(update(works).where(works.c.id == work.id).values(key=self._key))
        elif not work.revision and grouping != Grouping.FILE and (moved or was == Grouping.FILE):
            self._move(pages.c.id == page.id, work.id, self._work())
            return True
        return False

    def _move(self, which: Any, old_work: int, new_work: int) -> None:
        self._connection.execute(update(pages).where(which).values(work_id=new_work))
        self._connection.execute(
            delete(works).where(works.c.id == old_work, ~exists().where(pages.c.work_id == old_work))
        )
        for work_id in (old_work, new_work):
            mark_stale(self._connection, work_id)
