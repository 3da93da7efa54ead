"""The files that pages came from. They are only ever read."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select

from wuti.collection.db.database import Database
from wuti.collection.db.queries import load_pages
from wuti.collection.db.schema import files, pages
from wuti.document.records import StoredPage
from wuti.io.files import absolute
from wuti.io.sources import PageSource

MISSING = "the file has moved or changed; if it has moved, run `wuti add` on its new place"


@dataclass(frozen=True)
class Fingerprint:
    size: int
    modified: int
    digest: str

    @classmethod
    def of(cls, file: Path, known: Row[Any] | None = None) -> "Fingerprint":
        """The file is not read if its size and time are those of its `known` row."""
        status = file.stat()
        if known and (known.size, known.modified) == (status.st_size, status.st_mtime_ns):
            return cls(known.size, known.modified, known.digest)
        return cls(status.st_size, status.st_mtime_ns, _digest(file, status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=64)
def _digest(file: Path, size: int, modified: int) -> str:
    """Remembered, since a volume is asked about once for each of its pages."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_intact(database: Database, file: Row[Any]) -> bool:
    try:
        path = database.folder / file.path
        return bool(path.is_file() and Fingerprint.of(path, file).digest == file.digest)
    except OSError:
        return False


def files_of(connection: Connection, page_id: int) -> list[Row[Any]]:
    return list(connection.execute(select(files).where(files.c.page_id == page_id).order_by(files.c.id)))


def original(database: Database, connection: Connection, page_id: int) -> PageSource:
    """Where the page's pixels are. Reading it raises an `ImageError` if no file holds them any more."""
    name, number = connection.execute(select(pages.c.source, pages.c.number).where(pages.c.id == page_id)).one()
    for file in files_of(connection, page_id):
        if is_intact(database, file):
            return PageSource(name, database.folder / file.path, file.number, pages=file.pages)
    return PageSource(name, b"", number, fault=MISSING)


def missing_pages(database: Database, connection: Connection) -> Iterator[StoredPage]:
    return (page for page in load_pages(connection) if original(database, connection, page.id).fault)


def is_original(database: Database, connection: Connection, file: Path) -> bool:
    paths = {database.stored_path(path) for path in (absolute(file), file.resolve())}
    return connection.scalar(select(files.c.id).where(files.c.path.in_(paths))) is not None
