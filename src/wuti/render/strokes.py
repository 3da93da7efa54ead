"""Characters on the tianzi grid with their traced strokes, and scales that place a page among the scripts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from wuti.document.arrays import Flags, Floats
from wuti.document.scripts import Script
from wuti.render.colours import SCRIPT_COLOURS, STAMP_COLOUR

SHOWN = 6
_CELL, _GAP, _ROW = 360, 36, 110
_WIDTH = SHOWN * (_CELL + _GAP) + _GAP
_COLOURS = {True: "#1f77d0", False: "#222222"}
"""By whether a stroke is vertical."""


@dataclass(frozen=True)
class TracedCharacter:
    grid: Flags
    strokes: Sequence[tuple[Floats, bool]]
    """Each stroke's points as x and y in the grid, and whether it is vertical."""


@dataclass(frozen=True)
class Scale:
    words: str
    value: float
    typical: Mapping[Script, float]


def draw_explanation(
    title: str, characters: Sequence[TracedCharacter], scales: Sequence[Scale], note: str
) -> Image.Image:
    # Drawn at twice the size, since Pillow's lines have no smoothing.
    canvas = Image.new("RGB", (_WIDTH, 330 + _CELL + _ROW * len(scales)), "white")
    pen, small = ImageDraw.Draw(canvas), ImageFont.load_default(28)
    pen.text((_GAP, 30), title, "black", ImageFont.load_default(44))
    for place, character in enumerate(characters):
        canvas.paste(_on_tianzi(character), (_GAP + place * (_CELL + _GAP), 110))
    key = "Horizontals are black and verticals blue; a dot marks each start. The red ring is the centre of the ink."
    pen.text((_GAP, 125 + _CELL), key, "#555555", small)
    for row, scale in enumerate(scales):
        _draw_scale(pen, scale, 260 + _CELL + row * _ROW)
    pen.text((_GAP, canvas.height - 60), note, "#555555", small)
    return canvas.reduce(2)


def _on_tianzi(character: TracedCharacter) -> Image.Image:
    zoom = _CELL / len(character.grid)
    ink = Image.fromarray(character.grid).convert("L").resize((_CELL, _CELL), Image.Resampling.BICUBIC)
    cell = Image.new("RGB", ink.size, "#fdfaf2")
    cell.paste("#cfc8ba", mask=ink.point(lambda level: 255 * (level > 127)))
    pen, middle = ImageDraw.Draw(cell), _CELL / 2
    pen.rectangle((0, 0, _CELL - 1, _CELL - 1), outline="#dd8f86", width=3)
    for line in ((middle, 0, middle, _CELL), (0, middle, _CELL, middle)):
        pen.line(line, "#dd8f86", 2)
    for points, vertical in character.strokes:
        path = (np.vstack([points[:-1:3], points[-1:]]) + 0.5) * zoom
        pen.line(path.ravel().tolist(), _COLOURS[vertical], 5, "curve")
        pen.circle(path[0].tolist(), 8, _COLOURS[vertical])
    if character.grid.any():
        pen.circle(((np.argwhere(character.grid).mean(axis=0)[::-1] + 0.5) * zoom).tolist(), 12, None, STAMP_COLOUR, 4)
    return cell


def _draw_scale(pen: ImageDraw.ImageDraw, scale: Scale, y: int) -> None:
    values, font = [scale.value, *scale.typical.values()], ImageFont.load_default(24)
    left, right = 760, _WIDTH - 180

    def place(value: float) -> float:
        return float(np.interp(value, (min(values), max(values)), (left, right)))

    pen.text((_GAP, y), scale.words, "black", ImageFont.load_default(34), anchor="lm")
    pen.line((left, y, right, y), "#cccccc", 3)
    pen.regular_polygon((place(scale.value), y - 24, 14), 3, 180, "black")
    pen.text((place(scale.value) + 16, y - 30), "this page", "black", font, anchor="lm")
    free = 0.0
    for script, value in sorted(scale.typical.items(), key=lambda item: item[1]):
        pen.circle((place(value), y), 11, SCRIPT_COLOURS[script])
        start = max(free, place(value) - font.getlength(script) / 2)
        pen.text((start, y + 16), script, SCRIPT_COLOURS[script], font)
        free = start + font.getlength(script) + 12
