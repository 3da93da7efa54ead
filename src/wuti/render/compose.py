"""Sets chosen characters in columns from the right."""

from collections.abc import Collection, Sequence
from statistics import median

from PIL import Image, ImageDraw

from wuti.document.arrays import Pixels
from wuti.document.errors import CollectionError
from wuti.io.ink import character_mask
from wuti.render.fonts import chinese_font
from wuti.text.alignment import tokens

MOST_CHARACTERS = 1000
_SIZE, _PAPER, _INK, _MISSING = 200, "#fbf7ec", "#1b1815", "#c9776b"
_SMALLEST, _LARGEST = 0.55, 1.35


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


def lift_ink(patch: Pixels, relative_size: float) -> Image.Image:
    """A character's ink, as large as it is among its own page's."""
    side = round(_SIZE * min(max(relative_size, _SMALLEST), _LARGEST))
    return Image.fromarray(character_mask(patch, 2 * side)).convert("L").reduce(2)


def set_columns(columns: Sequence[Sequence[Image.Image | str]], inks: Collection[Image.Image]) -> Image.Image:
    """A character that is given as text is missing, and keeps its place as an empty frame."""
    widths, heights = [ink.width for ink in inks], [ink.height for ink in inks]
    pitch = max(1.25 * _SIZE, 1.05 * max(widths, default=0))
    step = max(1.1 * median(heights or [_SIZE]) + 0.15 * _SIZE, 1.04 * max(heights, default=0))
    margin = 0.7 * _SIZE
    size = round(len(columns) * pitch + 2 * margin), round(max(map(len, columns)) * step + 2 * margin)
    sheet = Image.new("RGB", size, _PAPER)
    pen, font, half = ImageDraw.Draw(sheet), chinese_font(_SIZE // 3), 0.36 * min(_SIZE, step)
    for number, column in enumerate(columns):
        for row, ink in enumerate(column):
            x, y = sheet.width - margin - (number + 0.5) * pitch, margin + (row + 0.5) * step
            if isinstance(ink, Image.Image):
                sheet.paste(_INK, (round(x - ink.width / 2), round(y - ink.height / 2)), ink)
            else:
                pen.rectangle((x - half, y - half, x + half, y + half), outline=_MISSING, width=2)
                pen.text((x, y), ink, _MISSING, font, anchor="mm")
    return sheet
