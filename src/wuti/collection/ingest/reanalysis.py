"""Runs a model again over stored pages, around whatever people have done to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, exists, update

from wuti.batch import Failure
from wuti.collection.db.database import Database
from wuti.collection.db.predictions import (
    mark_stale,
    record_model,
    replace_layout,
    store_scores,
    update_page_verdict,
    update_work_verdicts,
)
from wuti.collection.db.queries import row_of
from wuti.collection.db.readings import store_match, store_readings
from wuti.collection.db.schema import characters, pages
from wuti.collection.ingest.analysis import Analyser, Analysis, BoxAnalysis, Task
from wuti.collection.ingest.intake import Progress
from wuti.collection.ingest.reprocess import BoxedPage
from wuti.document.records import Failed

UNREAD = exists().where(characters.c.page_id == pages.c.id, characters.c.evidence.is_(None))


@dataclass(frozen=True)
class Run:
    pages: int
    """How many were done."""
    failed: list[Failed]


def reanalyse(database: Database, page_ids: Sequence[int], analyser: Analyser, progress: Progress) -> Run:
    """A page that no one has corrected is analysed anew. On any other the boxes stay, and are scored and read again."""

    def store(connection: Connection, page: BoxedPage, outcome: Analysis | BoxAnalysis) -> None:
        connection.execute(update(pages).where(pages.c.id == page.id).values(model=analyser.settings.version))
        if isinstance(outcome, Analysis):
            replace_layout(connection, page.id, outcome.result, outcome.readings)
            mark_stale(connection, row_of(connection, pages, page.id).work_id)
        else:
            _store_reading(connection, page, outcome)
            store_scores(connection, page.character_ids.tolist(), outcome.scores)
            update_page_verdict(connection, page.id)

    with database.writing() as connection:
        record_model(connection, analyser.settings)
    run = _each_page(database, page_ids, analyser, store, progress, keep_boxes=False)
    with database.writing() as connection:
        update_work_verdicts(connection)
    return run


def read(database: Database, page_ids: Sequence[int], analyser: Analyser, progress: Progress) -> Run:
    """Only the readings change."""
    database.check_writable()
    return _each_page(database, page_ids, analyser, _store_reading, progress, keep_boxes=True)


def _store_reading(connection: Connection, page: BoxedPage, outcome: BoxAnalysis) -> None:
    store_readings(connection, page.character_ids.tolist(), outcome.readings)
    store_match(connection, page.id, outcome.match)


def _each_page(
    database: Database,
    page_ids: Sequence[int],
    analyser: Analyser,
    store: Callable[..., None],
    progress: Progress,
    keep_boxes: bool,
) -> Run:
    failed = []
    tasks = (
        (it, Task(it.source, it.direction, it.settled if keep_boxes or it.corrected else None))
        for it in (BoxedPage.load(database, id) for id in page_ids)
    )
    for done, (page, outcome) in enumerate(analyser.outcomes(tasks), start=1):
        with database.writing(flush=False) as connection:
            unchanged = (pages.c.id == page.id) & (pages.c.revision == page.revision)
            if isinstance(outcome, Failure):
                failed.append(page.failed(outcome.cause))
            elif not connection.execute(update(pages).where(unchanged).values(revision=page.revision + 1)).rowcount:
                failed.append(page.failed("it was edited meanwhile; run the command again"))
            else:
                store(connection, page, outcome)
        progress(done, len(page_ids))
    return Run(len(page_ids) - len(failed), failed)
