"""The hands of stored pages. They are worked out when first wanted, so that `add` does not wait for them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from sqlalchemy import delete, exists, insert, select

from wuti.collection.db import queries
from wuti.collection.db.database import Database
from wuti.collection.db.schema import embeddings, pages, sections, works
from wuti.collection.ingest.intake import Progress
from wuti.collection.ingest.reprocess import BoxedPage, reprocess
from wuti.document.arrays import Floats, Integers, members_of
from wuti.document.records import Failed
from wuti.hands.model import Hand, HandModel
from wuti.hands.tiles import ink_tiles
from wuti.io.ink import cut_patches


@dataclass(frozen=True)
class Passage:
    """One section's hand."""

    work_id: int
    work: str | None
    page_id: int
    source: str
    calligrapher: str | None
    is_the_works: bool
    """False for a colophon, and for any section that has a calligrapher of its own."""
    hand: Hand

    @property
    def title(self) -> str:
        return (self.work or f"work {self.work_id}") + ("" if self.is_the_works else " (inscription)")


def bring_up_to_date(database: Database, model: HandModel, progress: Progress) -> list[Failed]:
    """Gives the pages that cannot be read, and so take no part."""
    current = (pages.c.id == embeddings.c.page_id) & (pages.c.revision == embeddings.c.revision)
    with database.reading() as connection:
        done = exists().where(current, embeddings.c.model == model.version)
        waiting = connection.scalars(select(pages.c.id).where(pages.c.characters > 0, ~done).order_by(pages.c.id)).all()
    embed, store = partial(_embed, model), partial(_store, database, model.version)
    return reprocess(database, waiting, embed, store, None, progress)


def _embed(model: HandModel, page: BoxedPage) -> Floats:
    return model.embed(ink_tiles(cut_patches(*page.upright())))


def _store(database: Database, version: str, page: BoxedPage, vectors: Floats) -> None:
    rows = [
        {
            "section_id": int(page.section_ids[own[0]]),
            "count": len(own),
            "total": vectors[own].sum(axis=0).astype("<f4").tobytes(),
            "character_ids": page.character_ids[own].tobytes(),
            "vectors": vectors[own].astype("<f2").tobytes(),
        }
        | {"page_id": page.id, "revision": page.revision, "model": version}
        for own in members_of(page.section_ids)
    ]
    with database.writing(flush=False, derived=True) as connection:
        connection.execute(delete(embeddings).where(embeddings.c.page_id == page.id))
        connection.execute(insert(embeddings), rows)


_STORED = embeddings.join(sections, sections.c.id == embeddings.c.section_id).join(pages).join(works)


def load_passages(database: Database, model: HandModel) -> list[Passage]:
    query = select(
        *(works.c.id, works.c.title, pages.c.id, pages.c.source, queries.HAND, queries.IN_HAND_OF_WORK),
        *(embeddings.c.total, embeddings.c.count, queries.SECTION_SCRIPT),
    )
    query = query.select_from(_STORED).where(embeddings.c.model == model.version, queries.SECTION_SCRIPT.is_not(None))
    with database.reading() as connection:
        return [
            Passage(*row[:-3], Hand(np.frombuffer(row[-3], "<f4"), row[-2], row[-1]))
            for row in connection.execute(query.order_by(embeddings.c.section_id))
        ]


def pooled(passages: list[Passage], *names: str) -> list[tuple[Passage, Hand]]:
    """Those of one script that agree in these fields, taken together, each with the first of them."""
    groups = defaultdict(list)
    for passage in passages:
        groups[passage.hand.script, *(getattr(passage, name) for name in names)].append(passage)
    return [(group[0], Hand.pooled([it.hand for it in group])) for group in groups.values()]


def character_vectors(database: Database, model: HandModel) -> Iterator[tuple[Integers, Floats]]:
    """Numbers and vectors, a few thousand at a time."""
    query = select(embeddings.c.character_ids, embeddings.c.vectors).select_from(_STORED)
    with database.reading() as connection:
        for rows in connection.execute(query.where(embeddings.c.model == model.version)).partitions(200):
            ids = np.frombuffer(b"".join(row.character_ids for row in rows), "<i8")
            vectors = np.frombuffer(b"".join(row.vectors for row in rows), "<f2")
            yield ids, vectors.reshape(len(ids), -1).astype(np.float32)
