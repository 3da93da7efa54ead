"""Questions about hands that a collection answers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wuti.arrays import Floats
from wuti.collection import queries
from wuti.collection.database import Database
from wuti.collection.embeddings import Passage, bring_up_to_date, character_vectors, pooled, read_passages
from wuti.collection.intake import Progress
from wuti.collection.records import StoredCharacter
from wuti.collection.schema import characters
from wuti.errors import CollectionError
from wuti.hands.model import Gallery, Hand, Reference, as_reported, unit
from wuti.images.sources import Input
from wuti.pipeline.hands import Examiner
from wuti.pipeline.parallel import Failure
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


@dataclass(frozen=True)
class Neighbours:
    source: str
    page: int
    matches: list[Match] = field(default_factory=list)
    error: str | None = None


class Hands:
    """A collection's hands, as they stand now."""

    def __init__(self, database: Database, examiner: Examiner, progress: Progress) -> None:
        self._database, self.examiner = database, examiner
        self.failed = bring_up_to_date(database, examiner.model, progress)

    @cached_property
    def passages(self) -> list[Passage]:
        return read_passages(self._database, self.examiner.model)

    def works(self) -> list[tuple[Passage, Hand]]:
        """Each work's own hand, once for each script that it is in."""
        return pooled([it for it in self.passages if it.is_the_works], "work_id")

    def references(self) -> list[Reference]:
        """A colophon whose writer is named speaks for that writer, and never for the work's."""
        named = people(it.calligrapher for it in self.passages)
        groups = pooled([it for it in self.passages if it.calligrapher in named], "work_id", "calligrapher")
        if not groups and self.failed:
            raise CollectionError(
                f"{len(self.failed)} of the collection's pages cannot be read, and no other has a calligrapher"
            )
        if not groups:
            raise CollectionError("no work in the collection has a calligrapher: use `wuti label` or a catalog first")
        return [
            Reference(
                str(it.calligrapher),
                (it.work or f"work {it.work_id}") + ("" if it.is_the_works else " (inscription)"),
                hand,
            )
            for it, hand in groups
        ]

    def similar(self, source: Input | Iterable[Input], limit: int, by_character: bool) -> Iterator[Neighbours]:
        leaves = pooled([it for it in self.passages if it.is_the_works], "page_id")
        gallery = Gallery([hand for _, hand in leaves])
        for page, hand in self.examiner.hands(source, None):
            if isinstance(hand, Failure):
                yield Neighbours(page.name, page.page, error=hand.cause)
            else:
                matches = (
                    self._characters(hand, limit)
                    if by_character
                    else _nearest_works(gallery.similarities([hand])[0], leaves, limit)
                )
                yield Neighbours(page.name, page.page, matches)

    def _characters(self, hand: Hand, limit: int) -> list[Match]:
        best: list[tuple[float, int]] = []
        for ids, vectors in character_vectors(self._database, self.examiner.model):
            likeness = unit(vectors) @ unit(hand.total)
            top = np.argsort(-likeness)[:limit]
            best = sorted([*best, *zip(likeness[top].tolist(), ids[top].tolist(), strict=True)], reverse=True)[:limit]
        with self._database.reading() as connection:
            found = {
                it.id: it for it in queries.read_characters(connection, characters.c.id.in_([id for _, id in best]))
            }
        return [
            Match(it.work, it.source, as_reported(likeness), it.work_id, it.page_id, it.calligrapher, it.script, it)
            for likeness, id in best
            if (it := found.get(id))
        ]


def _nearest_works(likeness: Floats, leaves: list[tuple[Passage, Hand]], limit: int) -> list[Match]:
    """Each by its most similar page."""
    matches = dict[int, Match]()
    for index in np.argsort(-likeness, kind="stable").tolist():
        if len(matches) == limit:
            break
        it, score = leaves[index][0], as_reported(likeness[index])
        matches.setdefault(
            it.work_id, Match(it.work, it.source, score, it.work_id, it.page_id, it.calligrapher, it.hand.script)
        )
    return list(matches.values())
