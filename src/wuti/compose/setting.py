"""Sets chosen characters in columns from the right."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageDraw

from wuti.arrays import Pixels
from wuti.collection.records import Failed, Layout
from wuti.compose.choosing import Choice
from wuti.drawing.fonts import chinese_font
from wuti.errors import CollectionError, ImageError
from wuti.files import replacing
from wuti.images.ink import character_mask, cut_patches
from wuti.layout.tilt import set_upright
from wuti.text.alignment import tokens

MOST_CHARACTERS = 1000
_SIZE, _PAPER, _INK, _MISSING = 200, "#fbf7ec", "#1b1815", "#c9776b"
_SMALLEST, _LARGEST = 0.55, 1.35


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
        names = ("id", "text", "work", "work_id", "page_id", "calligrapher")
        characters = [
            {
                "text": it.text,
                "borrowed": it.borrowed,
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


def columns_of(text: str, rows: int | None) -> list[list[str]]:
    """A line break starts a column, and punctuation is left out, as a calligrapher would."""
    lines = [line for line in ([character for character, _ in tokens(line)] for line in text.splitlines()) if line]
    if not 0 < (count := sum(map(len, lines))) <= MOST_CHARACTERS:
        raise CollectionError(f"a text to compose has 1 to {MOST_CHARACTERS:,} Chinese characters, not {count:,}")
    if not rows or rows < 1:
        even = [size for size in (5, 7, 4) if count % size == 0 and count <= 2 * size**2]
        natural = even[0] if even else max(4, round((1.5 * count) ** 0.5))
        rows = min(max(map(len, lines)), max(natural, 14)) if len(lines) > 1 else natural
    return [line[start : start + rows] for line in lines for start in range(0, len(line), rows)]


def lift_ink(
    choices: Sequence[Choice], layout_of: Callable[[int], Layout], picture_of: Callable[[int], Pixels]
) -> dict[int, Image.Image]:
    """Each character's ink, as large as it is among its own page's. One whose file is lost is left out."""
    inks, written = {}, [choice.character for choice in choices if choice.character]
    for page in sorted({it.page_id for it in written}):
        try:
            picture, layout = picture_of(page), layout_of(page)
        except ImageError:
            continue
        grey, boxes = set_upright(picture, np.array([it.box for it in layout.characters]), layout.page.rotation)
        for it in {it.id: it for it in written if it.page_id == page}.values():
            usual = median(_side(other.box) for other in layout.characters if other.section_id == it.section_id)
            side = round(_SIZE * min(max(_side(it.box) / usual, _SMALLEST), _LARGEST))
            mask = character_mask(next(cut_patches(grey, boxes[[it.position - 1]])), 2 * side)
            inks[it.id] = Image.fromarray(mask).convert("L").reduce(2)
    return inks


def _side(box: Sequence[int]) -> int:
    return max(box[2] - box[0], box[3] - box[1])


def set_columns(columns: Sequence[Sequence[Choice]], inks: dict[int, Image.Image]) -> Image.Image:
    """A missing character keeps its place, as an empty frame."""
    pitch = max([1.25 * _SIZE, *(1.05 * ink.width for ink in inks.values())])
    step = max(
        [
            1.1 * median([ink.height for ink in inks.values()] or [_SIZE]) + 0.15 * _SIZE,
            *(1.04 * ink.height for ink in inks.values()),
        ]
    )
    margin = 0.7 * _SIZE
    size = round(len(columns) * pitch + 2 * margin), round(max(map(len, columns)) * step + 2 * margin)
    sheet = Image.new("RGB", size, _PAPER)
    pen, font, half = ImageDraw.Draw(sheet), chinese_font(_SIZE // 3), 0.36 * min(_SIZE, step)
    for number, column in enumerate(columns):
        for row, choice in enumerate(column):
            x, y = sheet.width - margin - (number + 0.5) * pitch, margin + (row + 0.5) * step
            if choice.character:
                ink = inks[choice.character.id]
                sheet.paste(_INK, (round(x - ink.width / 2), round(y - ink.height / 2)), ink)
            else:
                pen.rectangle((x - half, y - half, x + half, y + half), outline=_MISSING, width=2)
                if font:
                    pen.text((x, y), choice.text, _MISSING, font, anchor="mm")
    return sheet
