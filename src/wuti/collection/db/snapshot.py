"""A collection at one moment, for the writers."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

from sqlalchemy import Connection, func, select

from wuti.collection.db import queries
from wuti.collection.db.database import Database
from wuti.collection.db.originals import original
from wuti.collection.db.schema import pages
from wuti.document.records import Layout, Work
from wuti.writers.snapshot import Snapshot


def snapshot_of(database: Database, connection: Connection, progress: Callable[[int, int], None]) -> Snapshot:
    done, total = count(1), connection.scalar(select(func.count()).select_from(pages)) or 0

    def layouts(work: Work) -> Iterator[Layout]:
        for page in queries.load_pages(connection, pages.c.work_id == work.id):
            yield queries.load_layout(connection, page)
            progress(next(done), total)

    return Snapshot(
        name=database.folder.name,
        works=partial(queries.load_works, connection),
        pages=partial(queries.load_pages, connection),
        layouts=layouts,
        original=lambda page: original(database, connection, page.id),
    )
