"""Runs a model again over stored pages, around whatever people have done to them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, exists, update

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
from wuti.collection.db.schema import characters, pages
from wuti.collection.ingest.analysis import Analyser, Analysis, Task
from wuti.collection.ingest.intake import Progress
from wuti.collection.ingest.reprocess import BoxedPage, reprocess
from wuti.document.records import Failed
from wuti.stages.suggestions import Suggestions, load_recogniser

UNREAD = exists().where(characters.c.page_id == pages.c.id, characters.c.suggested.is_(None))


@dataclass(frozen=True)
class Run:
    pages: int
    """How many were done."""
    failed: list[Failed]


def reanalyse(database: Database, page_ids: Sequence[int], analyser: Analyser, progress: Progress) -> Run:
    """A page that no one has corrected is analysed anew. On any other the boxes stay, and only their scores change."""
    version, failed = analyser.settings.version, []
    tasks = (
        (it, Task(it.source, it.direction, it.boxes if it.corrected else None, it.rotation))
        for it in (BoxedPage.load(database, id) for id in page_ids)
    )
    with database.writing() as connection:
        record_model(connection, analyser.settings)
    for done, (page, outcome) in enumerate(analyser.outcomes(tasks), start=1):
        with database.writing(flush=False) as connection:
            unchanged = (pages.c.id == page.id) & (pages.c.revision == page.revision)
            claim = update(pages).where(unchanged).values(model=version, revision=page.revision + 1)
            if isinstance(outcome, Failure):
                failed.append(page.failed(outcome.cause))
            elif not connection.execute(claim).rowcount:
                failed.append(page.failed("it was edited meanwhile; run the command again"))
            elif isinstance(outcome, Analysis):
                replace_layout(connection, page.id, outcome.result)
                mark_stale(connection, row_of(connection, pages, page.id).work_id)
            else:
                store_scores(connection, page.character_ids.tolist(), outcome)
                update_page_verdict(connection, page.id)
        progress(done, len(page_ids))
    with database.writing() as connection:
        update_work_verdicts(connection)
    return Run(len(page_ids) - len(failed), failed)


def suggest(database: Database, page_ids: Sequence[int], workers: int | None, progress: Progress) -> Run:
    """Gives every character on these pages its ranked readings."""
    load_recogniser()  # Without the extra, one error and not one a page.

    def store(page: BoxedPage, found: list[Suggestions]) -> None:
        ids = page.character_ids.tolist()
        rows = [{"which": id, "suggested": it[0][0], "suggestions": it} for id, it in zip(ids, found, strict=True)]
        with database.writing(flush=False) as connection:
            connection.execute(update(characters).where(characters.c.id == bindparam("which")), rows)

    failed = reprocess(database, page_ids, _suggestions, store, workers, progress)
    return Run(len(page_ids) - len(failed), failed)


def _suggestions(page: BoxedPage) -> list[Suggestions]:
    return load_recogniser()(*page.upright())
