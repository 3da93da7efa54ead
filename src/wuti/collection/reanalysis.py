"""Runs a model again over stored pages, around whatever people have done to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, bindparam, exists, select, update

from wuti.collection.analyser import Analyser
from wuti.collection.database import Database
from wuti.collection.intake import Progress
from wuti.collection.originals import original
from wuti.collection.predictions import (
    mark_stale,
    record_model,
    rejudge_page,
    rejudge_works,
    replace_layout,
    store_scores,
)
from wuti.collection.queries import row_of
from wuti.collection.records import Failed
from wuti.collection.schema import CORNERS, characters, pages
from wuti.files import readable
from wuti.images.sources import PageSource
from wuti.layout.direction import Direction
from wuti.layout.tilt import set_upright
from wuti.pipeline.analysis import Analysis, Task
from wuti.pipeline.parallel import Failure, for_each_page
from wuti.reading.suggestions import Suggestions, load_recogniser

UNREAD = exists().where(characters.c.page_id == pages.c.id, characters.c.suggested.is_(None))


@dataclass(frozen=True)
class Run:
    pages: int
    """How many were done."""
    failed: list[Failed]


def _boxes(connection: Connection, page_id: int) -> tuple[list[int], np.ndarray]:
    query = select(characters.c.id, *characters.c[CORNERS]).where(characters.c.page_id == page_id)
    rows = np.array([*map(tuple, connection.execute(query))], int).reshape(-1, 1 + len(CORNERS))
    return rows[:, 0].tolist(), rows[:, 1:].astype(float)


def reanalyse(database: Database, page_ids: Sequence[int], analyser: Analyser, progress: Progress) -> Run:
    """A page that no one has corrected is read afresh. On any other the boxes stay, and only their scores change."""
    version, failed = analyser.settings.version, []

    def tasks() -> Iterator[tuple[tuple[int, int, list[int], PageSource], Task]]:
        for page_id in page_ids:
            with database.reading() as connection:
                page, source = row_of(connection, pages, page_id), original(database, connection, page_id)
                ids, boxes = _boxes(connection, page_id)
            task = Task(
                source,
                analyser.model,
                version,
                Direction(page.direction),
                boxes if page.corrected else None,
                page.rotation,
            )
            yield (page_id, page.revision, ids, source), task

    with database.writing() as connection:
        record_model(connection, analyser.settings)
    for done, ((page_id, revision, ids, source), outcome) in enumerate(analyser.outcomes(tasks()), start=1):
        with database.writing(flush=False) as connection:
            unchanged = (pages.c.id == page_id) & (pages.c.revision == revision)
            claim = update(pages).where(unchanged).values(model=version, revision=revision + 1)
            if isinstance(outcome, Failure):
                failed.append(Failed(source.name, source.page, readable(outcome.cause)))
            elif not connection.execute(claim).rowcount:
                failed.append(Failed(source.name, source.page, "it was edited meanwhile; run the command again"))
            elif isinstance(outcome, Analysis):
                replace_layout(connection, page_id, outcome.result)
                mark_stale(connection, row_of(connection, pages, page_id).work_id)
            else:
                store_scores(connection, ids, outcome)
                rejudge_page(connection, page_id)
        progress(done, len(page_ids))
    with database.writing() as connection:
        rejudge_works(connection)
    return Run(len(page_ids) - len(failed), failed)


def suggest(database: Database, page_ids: Sequence[int], workers: int | None, progress: Progress) -> Run:
    """Gives every character on these pages its ranked readings."""
    recogniser, failed = load_recogniser(), []
    boxes_on: dict[PageSource, tuple[list[int], np.ndarray, int]] = {}

    def sources() -> Iterator[PageSource]:
        for page_id in page_ids:
            with database.reading() as connection:
                source, rotation = original(database, connection, page_id), row_of(connection, pages, page_id).rotation
                boxes_on[source] = *_boxes(connection, page_id), rotation
            yield source

    def read(source: PageSource) -> list[Suggestions]:
        return recogniser(*set_upright(source.read(), *boxes_on[source][1:]))

    for done, (source, outcome) in enumerate(for_each_page(read, sources(), workers), start=1):
        ids = boxes_on.pop(source)[0]
        if isinstance(outcome, Failure):
            failed.append(Failed(source.name, source.page, readable(outcome.cause)))
        elif ids:
            rows = [
                {"which": id, "suggested": it[0][0], "suggestions": it} for id, it in zip(ids, outcome, strict=True)
            ]
            with database.writing(flush=False) as connection:
                connection.execute(update(characters).where(characters.c.id == bindparam("which")), rows)
        progress(done, len(page_ids))
    return Run(len(page_ids) - len(failed), failed)
