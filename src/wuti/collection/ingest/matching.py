"""Finds the page, stored or removed, that an input page is."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from wuti.collection.db.database import Database
from wuti.collection.db.originals import Fingerprint, files_of, original
from wuti.collection.db.schema import changes, files, pages, works
from wuti.collection.edit.history import Values
from wuti.collection.ingest.analysis import SAMPLE_DIGITS, pixel_digest
from wuti.collection.ingest.inputs import InputPage
from wuti.collection.ingest.storing import is_gone, manifest_work, stored_path
from wuti.document.errors import ImageError

_PAGES = select(*pages.c["id", "work_id", "place", "manifest", "pixels"])
_SAME_BYTES = _PAGES.join(files).where(files.c.digest == bindparam("digest"), files.c.number == bindparam("number"))
_SAME_PIXELS = _PAGES.where(pages.c.pixels.in_(bindparam("pixels", expanding=True)))


@dataclass(frozen=True)
class Candidate:
    page: Values
    files: list[Values]
    removed: bool = False


class Matcher:
    """For one run, in which no two canvases of a manifest are the same page."""

    def __init__(self, database: Database, connection: Connection) -> None:
        self._database = database
        self._canvases: dict[tuple[str, int], int] = {}
        self._removed: dict[object, list[Candidate]] = defaultdict(list)
        self._works = set(connection.scalars(select(works.c.id)))
        for it in _removed_pages(connection):
            for key in {it.page["pixels"], *((row["digest"], row["number"]) for row in it.files)}:
                self._removed[key].append(it)

    def find(
        self, connection: Connection, item: InputPage, file: Fingerprint, pixels: str | None = None
    ) -> Candidate | None:
        """The page with these bytes, or with these pixels if it was only saved again."""
        path = stored_path(self._database, item)
        rows = connection.execute(_SAME_BYTES, {"digest": file.digest, "number": item.source.page})
        found = [_stored(connection, row._asdict()) for row in rows.all()]
        found += self._removed.get((file.digest, item.source.page), [])
        if not (found := [it for it in found if self._may_be(connection, item, it)]) and pixels:
            digests = [pixels, pixels[:SAMPLE_DIGITS]]
            rows = connection.execute(_SAME_PIXELS, {"pixels": digests})
            alike = [_stored(connection, row._asdict()) for row in rows.all()]
            found = [
                it
                for it in alike + [it for digest in digests for it in self._removed.get(digest, [])]
                if _may_be_resaved(it, item, path, file)
                and self._may_be(connection, item, it)
                and self._shows(connection, it, pixels)
            ]

        def distance(it: Candidate) -> tuple[bool, bool, bool, int]:
            other_canvas = bool(item.manifest) and it.page["place"] != item.place(path)
            return other_canvas, it.removed, all(row["path"] != path for row in it.files), it.page["id"]

        return min(found, key=distance, default=None)

    def take(self, item: InputPage, page_id: int) -> None:
        if item.manifest:
            self._canvases[item.manifest.address, page_id] = item.canvas

    def _may_be(self, connection: Connection, item: InputPage, it: Candidate) -> bool:
        # Naming a removed picture, or a volume that was removed whole, asks for it again.
        single = not item.manifest and item.source.pages == 1
        if it.removed and item.named and (single or it.page["work_id"] not in self._works):
            return False
        if not item.manifest:
            return True
        address, other = item.manifest.address, it.page["manifest"]
        if self._canvases.get((address, it.page["id"]), item.canvas) != item.canvas:
            return False
        # A manifest with pages of its own is no copy of another, though they share a blank leaf or a cover.
        return other in (None, address) or is_gone(other) or not manifest_work(connection, address)

    def _shows(self, connection: Connection, it: Candidate, pixels: str) -> bool:
        """Schemas 1 and 2 kept the digest of a sample only. While the page's file is there, that decides."""
        if it.page["pixels"] != pixels and not it.removed:
            with suppress(ImageError):
                return pixel_digest(original(self._database, connection, it.page["id"]).decode()) == pixels
        return True


def _may_be_resaved(it: Candidate, item: InputPage, path: str, file: Fingerprint) -> bool:
    """Volumes may share a blank leaf, so the file must be one picture, or have taken the place of the page's own."""
    alone = item.source.pages == 1 and all(row["pages"] == 1 for row in it.files)
    displaced = any(row["path"] == path and row["digest"] != file.digest for row in it.files)
    return alone or displaced or not it.files


def _stored(connection: Connection, page: Values) -> Candidate:
    return Candidate(page, [row._asdict() for row in files_of(connection, page["id"])])


def _removed_pages(connection: Connection) -> Iterator[Candidate]:
    """As the history last saw them."""
    deleted = select(changes.c.before).where(changes.c.after.is_(None)).order_by(changes.c.id)
    its_files = defaultdict(list)
    for row in connection.scalars(deleted.where(changes.c.subject == files.name)):
        its_files[row["page_id"]].append(row)
    gone = deleted.where(changes.c.subject == pages.name, changes.c.row.not_in(select(pages.c.id)))
    for id, page in {page["id"]: page for page in connection.scalars(gone)}.items():
        yield Candidate(page, its_files[id], removed=True)
