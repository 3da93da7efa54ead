"""Pages with known boxes, set from the font-rendered strips in glyphs/."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

PAPER, INK = (236, 226, 200), (25, 22, 20)
TEXT = "春眠不觉晓处闻啼鸟夜来风雨声花落知多少明松间照清"
"""What every strip says."""
EXAMPLES = Path(__file__).parents[1] / "examples"


@cache
def glyphs(style):
    strip = Image.open(Path(__file__).parent / "glyphs" / f"{style}.png")
    cells = [strip.crop((x, 0, x + strip.height, strip.height)) for x in range(0, strip.width, strip.height)]
    return [cell.crop(cell.getbbox()) for cell in cells]


@dataclass
class Sheet:
    image: Image.Image
    boxes: list = field(default_factory=list)

    @classmethod
    def blank(cls, width, height, ground=PAPER):
        return cls(Image.new("RGB", (width, height), ground))

    def write(self, style, right, top, columns, rows, size, ink=INK, pitch=1.3, text=""):
        """Columns from the right, starting at the corner (right, top)."""
        for index in range(len(text) or columns * rows):
            column, row = divmod(index, rows)
            glyph = glyphs(style)[TEXT.index(text[index]) if text else len(self.boxes) % len(TEXT)]
            width, height = (round(side * size / 72) for side in glyph.size)
            x = round(right - (column + 0.5) * pitch * size - width / 2)
            y = round(top + (row + 0.5) * 1.25 * size - height / 2)
            self.image.paste(ink, (x, y), glyph.resize((width, height), Image.Resampling.LANCZOS))
            self.boxes.append([x, y, x + width, y + height])
        return self


def page(style="regular", columns=3, rows=4, size=70, ground=PAPER, ink=INK):
    width, height = round((1.3 * columns + 1) * size), round((1.25 * rows + 1) * size)
    return Sheet.blank(width, height, ground).write(style, width - size / 2, size / 2, columns, rows, size, ink)


def text(characters, style="regular", rows=5, size=70):
    """A page that says this, in characters of TEXT."""
    columns = -(-len(characters) // rows)
    sheet = Sheet.blank(*page(style, columns, rows, size).image.size)
    return sheet.write(style, sheet.image.width - size / 2, size / 2, columns, rows, size, text=characters)


def leaves(folder, style, count, first=1):
    """Pages of twelve characters that each differ in size, saved as 1.png, 2.png and so on."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(first, first + count):
        page(style, size=55 + number).image.save(folder / f"{number}.png")
    return folder


def same_boxes(found, expected):
    """Whether the same characters were found, in the same order: each centre lies in its true box."""
    found, expected = np.asarray(found), np.asarray(expected)
    if found.shape != expected.shape:
        return False
    middles = (found[:, :2] + found[:, 2:]) / 2
    return bool(((middles > expected[:, :2]) & (middles < expected[:, 2:])).all())
