"""A collection at one moment, as every exporter reads it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import Connection, func, select

from wuti.collection.db import queries
from wuti.collection.db.database import Database
from wuti.collection.db.originals import original
from wuti.collection.db.records import Layout, StoredCharacter, StoredPage, StoredSection, Work
from wuti.collection.db.schema import pages
from wuti.io.sources import PageSource


@dataclass
class Snapshot:
    database: Database
    connection: Connection
    progress: Callable[[int, int], None]

    def __post_init__(self) -> None:
        self._done, self._total = 0, self.connection.scalar(select(func.count()).select_from(pages)) or 0

    def works(self) -> Iterator[Work]:
        return queries.read_works(self.connection)

    def pages(self) -> Iterator[StoredPage]:
        return queries.read_pages(self.connection)

    def layouts(self, work: Work) -> Iterator[Layout]:
        for page in queries.read_pages(self.connection, pages.c.work_id == work.id):
            yield queries.read_layout(self.connection, page)
            self._done += 1
            self.progress(self._done, self._total)

    def original(self, page: StoredPage) -> PageSource:
        return original(self.database, self.connection, page.id)


def blocks(layout: Layout) -> Iterator[tuple[StoredSection, list[list[StoredCharacter]]]]:
    """Runs of lines of one section, in reading order. Sections whose lines alternate make several each."""
    sections = {section.id: section for section in layout.sections}
    for id, run in groupby(layout.characters, key=lambda character: character.section_id):
        yield sections[id], [list(line) for _, line in groupby(run, key=lambda character: character.line)]
