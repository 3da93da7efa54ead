"""Makes uploaded files the leaves of one work, however many uploads bring them."""

from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import select

from wuti.collection.db.database import Database
from wuti.collection.db.schema import files, pages, works
from wuti.collection.edit.history import journalling
from wuti.collection.edit.labels import Labeller
from wuti.collection.ingest.inputs import UPLOADS
from wuti.collection.ingest.storing import is_untouched


def gather_uploads(database: Database, uploaded: Sequence[Path], title: str) -> list[str]:
    """They join the work of this title, or make one. Gives warnings of pages that belong to another."""
    with journalling(database, f"gather uploads as {title}") as journal:
        held = select(files.c.page_id).where(files.c.path.in_([*map(database.stored_path, uploaded)]))
        leaves = journal.rows(pages, pages.c.id.in_(held))
        homes = {id: journal.row(works, id) for id in {page["work_id"] for page in leaves}}
        larger = select(pages.c.work_id).where(pages.c.id.not_in(held))
        free = [
            it["id"] for it in journal.rows(works, works.c.id.in_(homes), works.c.id.not_in(larger)) if is_untouched(it)
        ]
        # A namesake that was never uploaded is another work: many are called 對聯.
        sent = select(pages.c.work_id).where(pages.c.source.startswith(f"{UPLOADS}/"))
        namesakes = [it["id"] for it in journal.rows(works, works.c.title == title, works.c.id.in_(sent))]
        if target := next(iter(namesakes + free), None):
            journal.update(works, journal.row(works, target), title=title)
        for page in leaves:
            if page["work_id"] in free and page["work_id"] != target:
                Labeller(journal).move_page(page["id"], target)
    apart = [page for page in leaves if page["work_id"] not in (*free, target)]
    return [f"{Path(page['source']).name} stays in {homes[page['work_id']]['title'] or 'its work'}" for page in apart]
