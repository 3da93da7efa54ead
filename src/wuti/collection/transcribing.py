"""Lays a transcription over stored characters."""

from dataclasses import dataclass

from sqlalchemy import select, true

from wuti.collection.history import Journal
from wuti.collection.queries import CHARACTERS_IN_PLACE, Condition
from wuti.collection.schema import characters, pages, sections
from wuti.results import Role
from wuti.text.alignment import Slot, align

_FAIRLY_SURE = 0.5


@dataclass(frozen=True)
class Misfit:
    """A stretch of the text, and the boxes in its place, that cannot be paired."""

    text: str
    characters: list[int]
    page_id: int | None
    """Where the boxes start or, if there are none, the page of the box before."""


@dataclass(frozen=True)
class Fit:
    laid: int
    boxes: int
    misfits: list[Misfit]


def lay_text(journal: Journal, which_pages: Condition, text: str, inscriptions: bool = False) -> Fit:
    """Characters that a person typed stay, and anchor the rest. Text from an earlier transcription is replaced."""
    query = (
        select(*characters.c["id", "page_id", "text", "typed", "suggestions"])
        .select_from(CHARACTERS_IN_PLACE)
        .where(which_pages, true() if inscriptions else sections.c.role == Role.MAIN)
        .order_by(pages.c.place, pages.c.id, characters.c.position)
    )
    rows = journal.connection.execute(query).all()
    slots = [
        Slot(
            anchor=row.text[0] if row.typed else None,
            hint=row.suggestions[0][0] if row.suggestions and row.suggestions[0][1] >= _FAIRLY_SURE else None,
        )
        for row in rows
    ]
    alignment = align(text, slots)
    for row, character in zip(rows, alignment.characters, strict=True):
        if not row.typed:
            journal.update(characters, row._asdict(), text=character)
    misfits = [
        Misfit(
            stretch.text,
            [rows[index].id for index in stretch.boxes],
            rows[max(0, stretch.boxes.start - (not stretch.boxes))].page_id if rows else None,
        )
        for stretch in alignment.misfits * bool(text)
    ]
    return Fit(sum(character is not None for character in alignment.characters), len(rows), misfits)
