"""Puts input pages in their places: as new pages, or as other files of pages that are already there."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, exists, func, insert, select, update
from sqlalchemy.dialects.sqlite import insert as upsert

from wuti.collection.catalog.rows import field_of
from wuti.collection.db.database import Database
from wuti.collection.db.originals import Fingerprint, files_of, is_intact
from wuti.collection.db.predictions import mark_stale, page_values, store_layout
from wuti.collection.db.queries import row_of
from wuti.collection.db.schema import books, files, pages, works
from wuti.collection.ingest.analysis import Analysis
from wuti.collection.ingest.inputs import Grouping, InputPage, is_upload
from wuti.document.direction import Direction
from wuti.io.files import readable
from wuti.io.iiif import is_address

_AT_PLACE = (files.c.path == bindparam("path")) & (files.c.number == bindparam("number"))
_AT_PATH = select(files).where(_AT_PLACE)
_SAME_FILE = select(pages.c.id, pages.c.work_id).join(files).where(files.c.digest == bindparam("digest"))
_SAME_MANIFEST = select(pages.c.work_id).where(pages.c.manifest == bindparam("address")).limit(1)
_WORK = select(works.c.id).where(works.c.id == bindparam("which"))
_DISPLACE = delete(files).where(_AT_PLACE, files.c.digest != bindparam("digest"))
_LINK = insert(files).prefix_with("OR REPLACE")


def book_id(connection: Connection, title: str | None) -> int | None:
    if not title:
        return None
    connection.execute(upsert(books).values(title=title).on_conflict_do_nothing())
    return int(connection.execute(select(books.c.id).where(books.c.title == title)).scalar_one())


def stored_path(database: Database, item: InputPage) -> str:
    return database.stored_path(item.source.content if isinstance(item.source.content, Path) else Path(item.origin))


def file_row(database: Database, connection: Connection, item: InputPage) -> Row[Any] | None:
    return connection.execute(_AT_PATH, {"path": stored_path(database, item), "number": item.source.page}).first()


def manifest_work(connection: Connection, address: str) -> int | None:
    work_id: int | None = connection.scalar(_SAME_MANIFEST, {"address": address})
    return work_id


def is_gone(manifest: str) -> bool:
    return not (is_address(manifest) or Path(manifest).exists())


class PageWriter:
    """For one input page, in one transaction. `folders` remembers each folder's work through a run."""

    def __init__(
        self, database: Database, connection: Connection, item: InputPage, file: Fingerprint, folders: dict[Path, int]
    ) -> None:
        self._database, self._connection, self._item, self._file = database, connection, item, file
        self._folders, self._path = folders, stored_path(database, item)

    def store(self, analysis: Analysis, model: str, direction: Direction) -> tuple[int, int]:
        """Gives the numbers of its work and its page."""
        work_id = self._work()
        values = page_values(analysis.result) | self._whereabouts()
        values |= {"work_id": work_id, "pixels": analysis.pixels, "model": model, "direction": direction}
        page_id = self._connection.execute(insert(pages), values).lastrowid
        store_layout(self._connection, page_id, analysis.result, analysis.readings)
        self._link(page_id)
        mark_stale(self._connection, work_id)
        return work_id, page_id

    def recognise(self, page_id: int) -> bool:
        """Notes that this file too holds the page. Gives whether the page had no other left, and so has moved."""
        known, page = files_of(self._connection, page_id), row_of(self._connection, pages, page_id)
        lost = [row.id for row in known if not is_intact(self._database, row)]
        if self._item.source.pages > 1 and all(row.digest != self._file.digest for row in known):
            self._reunite(page.work_id)
        self._connection.execute(delete(files).where(files.c.id.in_(lost)))
        self._link(page_id)
        # A second copy does not rename a page, until the first is gone.
        if not page.manifest:
            renamed = not self._item.manifest and (not known or known[0].id in lost)
        else:
            gone = is_gone(page.manifest)
            renamed = bool(self._item.manifest and (gone or self._item.manifest.address == page.manifest))
        if renamed:
            # Neither a person's order nor a lost file's place gives way to a new name.
            kept = {"place": page.place} if page.arranged or is_upload(self._path) else {}
            self._connection.execute(update(pages).where(pages.c.id == page_id), self._whereabouts() | kept)
        return len(lost) == len(known)

    def regroup(self, page_id: int) -> None:
        """A known page joins its folder's or manifest's work, if no person or catalog has spoken of its own."""
        page = row_of(self._connection, pages, page_id)
        work = row_of(self._connection, works, page.work_id)
        at_home = page.source == readable(self._path)
        free = (work.grouping == Grouping.FILE and bool(self._item.manifest)) or (at_home and not page.manifest)
        if free and is_untouched(work._asdict()) and (work_id := self._work()) != work.id:
            self._connection.execute(update(pages).where(pages.c.id == page_id), self._whereabouts())
            self._move(pages.c.id == page_id, work.id, work_id)

    def _reunite(self, work_id: int) -> None:
        """A volume that was saved again with new first pages has by now started a second work."""
        sibling = self._connection.execute(_SAME_FILE, {"digest": self._file.digest}).first()
        if (
            sibling
            and sibling.work_id > work_id
            and is_untouched(row_of(self._connection, works, sibling.work_id)._asdict())
        ):
            self._move(pages.c.work_id == sibling.work_id, sibling.work_id, work_id)

    def _whereabouts(self) -> dict[str, Any]:
        item, manifest = self._item, self._item.manifest
        return {
            "source": readable(item.origin if is_address(item.origin) else self._path),
            "number": item.source.page,
            "place": item.place(self._path),
            "manifest": manifest and manifest.address,
            "caption": item.shown_on and item.shown_on.caption,
        }

    def _link(self, page_id: int) -> None:
        source = self._item.source
        values = {"page_id": page_id, "path": self._path, "number": source.page, "frame": 0}
        self._connection.execute(_DISPLACE, {"path": self._path, "number": source.page, "digest": self._file.digest})
        self._connection.execute(_LINK, values | vars(self._file) | {"pages": source.pages})

    def _work(self) -> int:
        """That of the input page's fellows, or a new one."""
        if manifest := self._item.manifest:
            return manifest_work(self._connection, manifest.address) or self._new_work()
        if self._item.grouping == Grouping.FILE:
            sibling = self._connection.execute(_SAME_FILE, {"digest": self._file.digest}).first()
            return int(sibling.work_id) if sibling else self._new_work()
        folder = Path(self._path).parent
        if not self._connection.scalar(_WORK, {"which": self._folders.get(folder)}):
            self._folders[folder] = self._work_in(folder) or self._new_work()
        return self._folders[folder]

    def _work_in(self, folder: Path) -> int | None:
        """The work that lies mostly in this folder. A folder's name alone proves nothing: it may have been refilled."""
        prefix = readable(f"{folder.as_posix().rstrip('/')}/").removeprefix("./")
        inside = pages.c.source.between(prefix, prefix + "\U0010ffff") & pages.c.manifest.is_(None)
        inside &= func.instr(func.substr(pages.c.source, len(prefix) + 1), "/") == 0
        query = select(works.c.id, works.c.grouping, func.count().label("held")).join(pages).where(inside)
        candidates = []
        for work in self._connection.execute(query.group_by(works.c.id)).all():
            if work.grouping == Grouping.FOLDER or work.held > 1:
                own = pages.c.work_id == work.id
                total = self._connection.scalar(select(func.count()).where(own)) or 0
                its_files = self._connection.execute(select(files).join(pages).where(own, inside, files.c.pages == 1))
                if 2 * work.held > total and any(is_intact(self._database, row) for row in its_files.all()):
                    candidates.append(work)
        by_folder = [work.id for work in candidates if work.grouping == Grouping.FOLDER]
        return max(by_folder, default=candidates[0].id if len(candidates) == 1 else None)

    def _new_work(self) -> int:
        values: dict[str, Any] = {"grouping": self._item.grouping, "title": self._item.title}
        if manifest := self._item.manifest:
            fields = {field_of(name): note for name, note in manifest.notes.items()}
            values |= {name: fields.get(name) for name in ("calligrapher", "dynasty")}
            values |= {"notes": manifest.notes, "viewing_direction": manifest.viewing_direction}
            values |= {"book_id": book_id(self._connection, manifest.book)}
        return self._connection.execute(insert(works), values).lastrowid

    def _move(self, which: Any, old_work: int, new_work: int) -> None:
        self._connection.execute(update(pages).where(which).values(work_id=new_work))
        emptied = ~exists().where(pages.c.work_id == old_work)
        self._connection.execute(delete(works).where(works.c.id == old_work, emptied))
        for work_id in (old_work, new_work):
            mark_stale(self._connection, work_id)


def is_untouched(work: Mapping[str, Any]) -> bool:
    return not (work["curated"] or work["catalogued"])
