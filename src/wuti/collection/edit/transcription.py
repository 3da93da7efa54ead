"""Lays a transcription over stored characters."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row, select, true

from wuti.collection.catalog.claims import GROUP, TEXT_ROW
from wuti.collection.db.queries import CHARACTERS_IN_PLACE, Condition
from wuti.collection.db.readings import FAIRLY_SURE, evidence_of
from wuti.collection.db.schema import characters, pages, sections
from wuti.collection.edit.history import Journal, Values
from wuti.document.results import Role
from wuti.text.alignment import Stretch, align, tokens
from wuti.text.forms import forms

_ENOUGH_HINTS, _LEAST_AGREEMENT = 6, 0.15


@dataclass(frozen=True)
class Misfit:
    """A stretch of the text, and the boxes in its place, that cannot be paired."""

    text: str
    characters: list[int]
    page_id: int | None
    """Where the boxes start or, if there are none, the page of the box before."""


@dataclass
class Fit:
    laid: int = 0
    boxes: int = 0
    misfits: list[Misfit] = field(default_factory=list)
    unboxed: str = ""
    """The lost characters, marks and asides that were taken to have no box."""
    doubted: list[int] = field(default_factory=list)
    """Pages whose readings hardly ever agree with the text that they were given."""
    unread: int = 0
    """Boxes that the machine has not read, so that their looks could not help."""


def text_runs(rows: Sequence[Values]) -> list[tuple[list[int], str]]:
    """A catalog's texts for a work's pages, each with its own.

    A titled work's only text is that of all its pages, unless its length is nearer to that of its row's.
    """
    runs = defaultdict(list)
    for row in rows:
        if "transcription" in (claim := row["claim"]):
            runs[claim[TEXT_ROW], claim["transcription"]].append(row)
    if len(texts := {text for _, text in runs}) == 1 and any(GROUP in row["claim"] for row in rows):
        (text,), own = texts, next(iter(runs.values()))
        off_own, off_all = (abs(len(tokens(text)) - sum(row["characters"] for row in its)) for its in (own, rows))
        if off_all <= off_own:
            return [([row["id"] for row in rows], text)]
    return [([row["id"] for row in its], text) for (_, text), its in runs.items()]


def lay_text(
    journal: Journal, runs: Iterable[tuple[Condition, str]], inscriptions: bool = False, own: bool = False
) -> Fit:
    """Each text over its pages. Characters that a person typed stay, and anchor the rest; other text is replaced.

    So does the text of a page with a transcription of its own stay, unless this is that `own` one.
    """
    fit = Fit()
    fixed = characters.c.typed if own else characters.c.typed | pages.c.transcription.is_not(None)
    for which_pages, text in runs:
        rows = journal.connection.execute(
            select(*characters.c["id", "page_id", "text", "suggested", "reading_confidence", "evidence"])
            .add_columns(fixed.label("fixed"))
            .select_from(CHARACTERS_IN_PLACE)
            .where(which_pages, true() if inscriptions or not text else sections.c.role == Role.MAIN)
            .order_by(pages.c.place, pages.c.id, characters.c.position)
        ).all()
        alignment = align(text, [row.text if row.fixed else None for row in rows], evidence_of(rows))
        agreements = defaultdict(list)
        for row, character in zip(rows, alignment.characters, strict=True):
            if not row.fixed:
                journal.update(characters, row._asdict(), text=character)
            if character and (row.reading_confidence or 0) >= FAIRLY_SURE:
                agreements[row.page_id].append(row.suggested in forms(character))
        fit.unread += sum(row.evidence is None for row in rows)
        fit.boxes += len(rows)
        fit.laid += sum(character is not None for character in alignment.characters)
        fit.misfits += [_misfit(stretch, rows) for stretch in alignment.misfits]
        fit.unboxed += alignment.unboxed
        fit.doubted += [
            page for page, it in agreements.items() if len(it) >= _ENOUGH_HINTS and sum(it) < _LEAST_AGREEMENT * len(it)
        ]
    return fit


def _misfit(stretch: Stretch, rows: Sequence[Row[Any]]) -> Misfit:
    nearest = stretch.boxes.start if stretch.boxes else max(0, stretch.boxes.start - 1)
    return Misfit(stretch.text, [rows[index].id for index in stretch.boxes], rows[nearest].page_id if rows else None)
