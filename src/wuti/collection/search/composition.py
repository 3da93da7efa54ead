"""From a text to its picture, and what was chosen for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from wuti.collection.db.database import Database
from wuti.collection.db.originals import original
from wuti.collection.ingest.reprocess import BoxedPage
from wuti.collection.search.choosing import Choice, choose
from wuti.collection.search.similarity import Hands
from wuti.document.boxes import extents
from wuti.document.errors import CollectionError, ImageError
from wuti.document.records import Failed, StoredCharacter
from wuti.io.files import replacing
from wuti.io.ink import cut_patches
from wuti.render.compose import columns_of, lift_ink, set_columns


@dataclass(frozen=True)
class Composition:
    script: str | None
    choices: list[Choice]
    picture: Image.Image = field(repr=False)
    unreadable: list[Failed]
    """Pages that have some of the text, but whose files are gone."""

    @property
    def missing(self) -> list[str]:
        return list(dict.fromkeys(choice.text for choice in self.choices if not choice.character))

    def to_dict(self) -> dict[str, Any]:
        names = ("id", "text", "reading", "reading_confidence", "work", "work_id", "page_id", "calligrapher")
        characters = [
            {
                "text": it.text,
                "borrowed": it.borrowed,
                "machine_read": it.machine_read,
                "from": it.character and {name: getattr(it.character, name) for name in names},
            }
            for it in self.choices
        ]
        return {"script": self.script, "characters": characters, "missing": self.missing}

    def write(self, stream: BinaryIO, format: str) -> None:
        """As png or pdf. Printed, a character is about 3 cm high."""
        if format not in ("png", "pdf"):
            raise CollectionError(f"a composition is saved as png or pdf, not {format!r}")
        self.picture.save(stream, format, dpi=(170, 170), title="", **({"quality": 95} if format == "pdf" else {}))

    def save(self, file: str | Path) -> None:
        """As PNG or PDF, by its name."""
        with replacing(Path(file)) as partial, partial.open("w+b") as stream:
            self.write(stream, partial.suffix[1:].lower())

    def _repr_png_(self) -> bytes | None:
        return self.picture._repr_png_()


def compose(
    database: Database,
    hands: Callable[[], Hands],
    text: str,
    calligrapher: str | None,
    work: int | None,
    script: str | None,
    rows: int | None,
    suggested: bool,
) -> Composition:
    columns, unreadable = columns_of(text, rows), []

    @cache
    def is_readable(page: int) -> bool:
        with database.reading() as connection:
            source = original(database, connection, page)
        if source.fault:
            unreadable.append(Failed(source.name, source.page, source.fault))
        return not source.fault

    script, choices = choose(
        database, [*chain(*columns)], cache(hands), calligrapher, work, script, suggested, is_readable
    )
    inks = _inks(database, [it.character for it in choices if it.character])
    choices = [it if it.character and it.character.id in inks else Choice(it.text, None) for it in choices]
    remaining = (inks[it.character.id] if it.character else it.text for it in choices)
    picture = set_columns([[next(remaining) for _ in column] for column in columns], inks.values())
    return Composition(script, choices, picture, unreadable)


def _inks(database: Database, written: Sequence[StoredCharacter]) -> dict[int, Image.Image]:
    """By the character's number. One whose file is lost is left out."""
    inks = {}
    for page_id in sorted({it.page_id for it in written}):
        try:
            picture, boxes = (page := BoxedPage.load(database, page_id)).upright()
        except ImageError:
            continue
        sides = extents(page.boxes).max(axis=1)
        for index in np.flatnonzero(np.isin(page.character_ids, [it.id for it in written])):
            usual = np.median(sides[page.section_ids == page.section_ids[index]])
            patch = next(cut_patches(picture, boxes[[index]]))
            inks[int(page.character_ids[index])] = lift_ink(patch, sides[index] / usual)
    return inks
