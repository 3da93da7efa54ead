"""Why a page looks like its script, in words and in a picture."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from wuti.document.arrays import Flags, centred
from wuti.document.page import PageRecord
from wuti.io.ink import MASK_SIDE, character_mask, cut_patches
from wuti.papers.descriptors.skeleton import ROW, skeleton_of
from wuti.papers.descriptors.strokes import stroke_features
from wuti.papers.descriptors.tracing import is_vertical, trace
from wuti.papers.traits import Norms, Trait, page_traits
from wuti.render.colours import SCRIPT_COLOURS, STAMP_COLOUR
from wuti.render.fonts import chinese_font
from wuti.render.wording import EXPLANATION_NOTE, headline

_MOST_MEASURED = 100
_SHOWN = 6
_CELL, _GAP, _ROW = 360, 36, 110
_WIDTH = _SHOWN * (_CELL + _GAP) + _GAP
_COLOURS = {True: "#1f77d0", False: "#222222"}
"""By whether a stroke is vertical."""


@dataclass(frozen=True)
class Explanation:
    traits: tuple[Trait, ...]
    title: str = field(repr=False)
    masks: tuple[Flags, ...] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {"note": EXPLANATION_NOTE, "traits": [asdict(trait) for trait in self.traits]}

    def strokes(self) -> list[Image.Image]:
        """Some of the characters, each with its traced strokes."""
        return [*map(_on_tianzi, self.masks)]

    def draw(self) -> Image.Image:
        # Drawn at twice the size, since Pillow's lines have no smoothing.
        canvas = Image.new("RGB", (_WIDTH, 330 + _CELL + _ROW * len(self.traits)), "white")
        pen, small = ImageDraw.Draw(canvas), chinese_font(28)
        pen.text((_GAP, 30), self.title, "black", chinese_font(44))
        for place, cell in enumerate(self.strokes()):
            canvas.paste(cell, (_GAP + place * (_CELL + _GAP), 110))
        key = "Horizontals are black and verticals blue; a dot marks each start. The red ring is the centre of the ink."
        pen.text((_GAP, 125 + _CELL), key, "#555555", small)
        for row, trait in enumerate(self.traits):
            _draw_scale(pen, trait, 260 + _CELL + row * _ROW)
        pen.text((_GAP, canvas.height - 60), EXPLANATION_NOTE, "#555555", small)
        return canvas.reduce(2)

    def _repr_png_(self) -> bytes | None:
        return self.draw()._repr_png_()


def explain(page: PageRecord, norms: Norms) -> Explanation:
    result = page.result
    assert result.script
    boxes = page.deskewed_boxes[result.deciding]
    masks = [character_mask(patch) for patch in cut_patches(page.deskewed, boxes[:: -(-len(boxes) // _MOST_MEASURED)])]
    traits = norms.notable(page_traits(stroke_features(masks)), result.script)
    return Explanation(tuple(traits), headline(result), tuple(masks[:: max(1, len(masks) // _SHOWN)][:_SHOWN]))


def _on_tianzi(mask: Flags) -> Image.Image:
    grid, zoom = centred([mask], MASK_SIDE, False)[0], _CELL / MASK_SIDE
    ink = Image.fromarray(grid).convert("L").resize((_CELL, _CELL), Image.Resampling.BICUBIC)
    cell = Image.new("RGB", ink.size, "#fdfaf2")
    cell.paste("#cfc8ba", mask=ink.point(lambda level: 255 * (level > 127)))
    pen, middle = ImageDraw.Draw(cell), _CELL / 2
    pen.rectangle((0, 0, _CELL - 1, _CELL - 1), outline="#dd8f86", width=3)
    for line in ((middle, 0, middle, _CELL), (0, middle, _CELL, middle)):
        pen.line(line, "#dd8f86", 2)
    for stroke in trace(skeleton_of(grid)):
        points, colour = np.stack(np.divmod(stroke, ROW)[::-1], axis=1) - 1, _COLOURS[is_vertical(stroke)]
        path = (np.vstack([points[:-1:3], points[-1:]]) + 0.5) * zoom
        pen.line(path.ravel().tolist(), colour, 5, "curve")
        pen.circle(path[0].tolist(), 8, colour)
    if grid.any():
        pen.circle(((np.argwhere(grid).mean(axis=0)[::-1] + 0.5) * zoom).tolist(), 12, None, STAMP_COLOUR, 4)
    return cell


def _draw_scale(pen: ImageDraw.ImageDraw, trait: Trait, y: int) -> None:
    """Places the page among the scripts."""
    values, font = [trait.value, *trait.typical.values()], chinese_font(24)
    left, right = 760, _WIDTH - 180

    def place(value: float) -> float:
        return float(np.interp(value, (min(values), max(values)), (left, right)))

    pen.text((_GAP, y), "but: " * (not trait.supports) + trait.words, "black", chinese_font(34), anchor="lm")
    pen.text((_GAP, y + 40), trait.chinese, "#555555", font, anchor="lm")
    pen.line((left, y, right, y), "#cccccc", 3)
    pen.regular_polygon((place(trait.value), y - 24, 14), 3, 180, "black")
    pen.text((place(trait.value) + 16, y - 30), "this page", "black", font, anchor="lm")
    free = 0.0
    for script, value in sorted(trait.typical.items(), key=lambda item: item[1]):
        pen.circle((place(value), y), 11, SCRIPT_COLOURS[script])
        start = max(free, place(value) - font.getlength(script) / 2)
        pen.text((start, y + 16), script, SCRIPT_COLOURS[script], font)
        free = start + font.getlength(script) + 12
