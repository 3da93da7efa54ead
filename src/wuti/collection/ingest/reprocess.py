"""Runs a job over the characters of stored pages, with the pages' pixels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import bindparam, select

from wuti.batch import Failure, run_batch
from wuti.batch.runner import Outcome
from wuti.collection.db.database import Database
from wuti.collection.db.originals import original
from wuti.collection.db.queries import row_of
from wuti.collection.db.schema import CORNERS, characters, pages, sections
from wuti.collection.ingest.analysis import Settled
from wuti.collection.ingest.intake import Progress
from wuti.document.arrays import Boxes, Flags, Integers, Pixels
from wuti.document.direction import Direction
from wuti.document.records import Failed
from wuti.document.results import Role
from wuti.io.files import readable
from wuti.io.sources import PageSource
from wuti.stages.deskew import page_with_boxes

_CHARACTERS = (
    select(*characters.c["id", "section_id", "line"], sections.c.role == Role.MAIN, *characters.c[CORNERS])
    .join(sections, sections.c.id == characters.c.section_id)
    .where(characters.c.page_id == bindparam("page"))
    .order_by(characters.c.position)
)


@dataclass(frozen=True)
class BoxedPage:
    """A stored page as it stood at one revision. It can be sent to another process."""

    id: int
    revision: int
    source: PageSource
    rotation: int
    direction: Direction
    corrected: bool
    character_ids: Integers
    section_ids: Integers
    line: Integers
    main: Flags
    boxes: Boxes

    @classmethod
    def load(cls, database: Database, id: int) -> "BoxedPage":
        with database.reading() as connection:
            page, source = row_of(connection, pages, id), original(database, connection, id)
            rows = np.array([*map(tuple, connection.execute(_CHARACTERS, {"page": id}))], "<i8").reshape(-1, 8)
        state = (page.revision, source, page.rotation, Direction(page.direction), page.corrected)
        return cls(id, *state, rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3] > 0, rows[:, 4:].astype(float))

    @property
    def settled(self) -> Settled:
        return Settled(self.boxes, self.line, self.main, self.rotation)

    def upright(self) -> tuple[Pixels, Boxes]:
        page = page_with_boxes(self.source.decode(), self.boxes, self.rotation)
        return page.deskewed, page.deskewed_boxes

    def failed(self, cause: str) -> Failed:
        return Failed(self.source.name, self.source.page, readable(cause))


def reprocess(
    database: Database,
    page_ids: Sequence[int],
    job: Callable[[BoxedPage], Outcome],
    store: Callable[[BoxedPage, Outcome], None],
    workers: int | None,
    progress: Progress,
) -> list[Failed]:
    """Gives the pages that could not be read."""
    boxed = (BoxedPage.load(database, id) for id in page_ids)
    failed = []
    for done, (page, outcome) in enumerate(run_batch(job, boxed, workers), start=1):
        if isinstance(outcome, Failure):
            failed.append(page.failed(outcome.cause))
        elif len(page.boxes):
            store(page, outcome)
        progress(done, len(page_ids))
    return failed
