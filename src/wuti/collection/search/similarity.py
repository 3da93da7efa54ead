"""Questions about hands that a collection answers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wuti.batch import Failure
from wuti.collection.db import queries
from wuti.collection.db.database import Database
from wuti.collection.db.schema import characters
from wuti.collection.ingest.intake import Progress
from wuti.collection.search.embeddings import Passage, bring_up_to_date, character_vectors, load_passages, pooled
from wuti.document.arrays import Floats
from wuti.document.errors import CollectionError
from wuti.document.records import StoredCharacter
from wuti.hands.encoder import HandEncoder
from wuti.hands.model import Gallery, Hand, Reference, as_reported, unit
from wuti.io.sources import Input
from wuti.render.contact_sheet import Cell
from wuti.text.names import people


@dataclass(frozen=True)
class Match:
    work: str | None
    source: str
    similarity: float
    work_id: int
    page_id: int
    calligrapher: str | None
    script: str | None
    character: StoredCharacter | None = None

    def cell(self) -> Cell:
        box = self.character.box if self.character else None
        return Cell(
            self.page_id, box, self.script, self.calligrapher, self.work, self.work_id, f"{self.similarity:.2f} "
        )


@dataclass(frozen=True)
class Neighbours:
    source: str
    page: int
    matches: list[Match] = field(default_factory=list)
    error: str | None = None


class Hands:
    """A collection's hands, as they stand now."""

    def __init__(self, database: Database, encoder: HandEncoder, progress: Progress) -> None:
        self._database, self.encoder = database, encoder
        self.failed = bring_up_to_date(database, encoder.model, progress)

    @cached_property
    def passages(self) -> list[Passage]:
        return load_passages(self._database, self.encoder.model)

    def works(self) -> list[tuple[Passage, Hand]]:
        """Each work's own hand, once for each script that it is in."""
        return pooled([it for it in self.passages if it.is_the_works], "work_id")

    def references(self) -> list[Reference]:
        """A colophon whose writer is named speaks for that writer, and never for the work's."""
        named = people(it.calligrapher for it in self.passages)
        groups = pooled([it for it in self.passages if it.calligrapher in named], "work_id", "calligrapher")
        if not groups and (lost := len(self.failed)):
            raise CollectionError(f"{lost} of the collection's pages cannot be read, and no other has a calligrapher")
        if not groups:
            raise CollectionError("no work in the collection has a calligrapher: use `wuti label` or a catalog first")
        return [Reference(str(it.calligrapher), it.title, hand) for it, hand in groups]

    def similar(self, source: Input | Iterable[Input], limit: int, by_character: bool) -> Iterator[Neighbours]:
        page_hands = pooled([it for it in self.passages if it.is_the_works], "page_id")
        gallery = Gallery([hand for _, hand in page_hands])
        for page, hand in self.encoder.hands(source, None):
            if isinstance(hand, Failure):
                yield Neighbours(page.name, page.page, error=hand.cause)
            elif by_character:
                yield Neighbours(page.name, page.page, self._characters(hand, limit))
            else:
                yield Neighbours(
                    page.name, page.page, _nearest_works(gallery.similarities([hand])[0], page_hands, limit)
                )

    def _characters(self, hand: Hand, limit: int) -> list[Match]:
        best: list[tuple[float, int]] = []
        for ids, vectors in character_vectors(self._database, self.encoder.model):
            similarity = unit(vectors) @ unit(hand.total)
            top = np.argsort(-similarity)[:limit]
            best = sorted([*best, *zip(similarity[top].tolist(), ids[top].tolist(), strict=True)], reverse=True)[:limit]
        found = characters_by_id(self._database, [id for _, id in best])
        return [
            Match(it.work, it.source, as_reported(similarity), it.work_id, it.page_id, it.calligrapher, it.script, it)
            for similarity, id in best
            if (it := found.get(id))
        ]


def _nearest_works(similarity: Floats, page_hands: list[tuple[Passage, Hand]], limit: int) -> list[Match]:
    """Each by its most similar page."""
    matches = dict[int, Match]()
    for index in np.argsort(-similarity, kind="stable").tolist():
        if len(matches) == limit:
            break
        it, score = page_hands[index][0], as_reported(similarity[index])
        matches.setdefault(
            it.work_id, Match(it.work, it.source, score, it.work_id, it.page_id, it.calligrapher, it.hand.script)
        )
    return list(matches.values())


def characters_by_id(database: Database, ids: Iterable[int]) -> dict[int, StoredCharacter]:
    with database.reading() as connection:
        return {it.id: it for it in queries.load_characters(connection, characters.c.id.in_(ids))}
