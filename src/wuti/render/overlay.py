"""Two hands side by side, and two characters upon each other."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw

from wuti.document.arrays import Pixels
from wuti.io.ink import character_mask
from wuti.io.scaling import resize
from wuti.render.fonts import chinese_font

_WIDTH, _MARGIN, _CELL, _GRID = 1080, 36, 112, 320
_INKS = {"A": (45, 45, 50), "B": (214, 60, 40)}
_RULE = "#e3b5ae"


def draw_comparison(
    title: str, pairs: Sequence[tuple[Pixels, Pixels]], single: bool, table: Sequence[Sequence[str]], note: str
) -> Image.Image:
    """`pairs` are grey pictures of characters. A `single` pair is drawn large, and overlaid on a 米字格."""
    body = _GRID + 30 if single else 2 * (_CELL + 10) + 30
    sheet = Image.new("RGB", (_WIDTH, 100 + body + 30 * len(table) + 90), "white")
    pen, font = ImageDraw.Draw(sheet), chinese_font(18)
    pen.text((_MARGIN, 28), title, "black", chinese_font(26))
    if single:
        for index, (caption, panel) in enumerate(zip(("A", "B", "B upon A"), overlaid(*pairs[0]), strict=True)):
            pen.text((x := _MARGIN + index * (_GRID + 24), 80), caption, "#555555", font)
            sheet.paste(panel, (x, 108))
    else:
        pen.text((_MARGIN, 80), "The characters most alike in shape", "#555555", font)
        for row, side in enumerate(_INKS):
            pen.text((_MARGIN, (y := 110 + row * (_CELL + 10)) + _CELL // 2 - 10), side, _INKS[side], font)
            for column, pair in enumerate(pairs):
                patch = Image.fromarray(resize(pair[row], _CELL / max(pair[row].shape)))
                left = _MARGIN + 36 + column * (_CELL + 10)
                sheet.paste(patch, (left + (_CELL - patch.width) // 2, y + (_CELL - patch.height) // 2))
    for row, cells in enumerate(table):
        for x, cell in zip((_MARGIN, 500, 620, 740), cells, strict=True):
            pen.text((x, 120 + body + 30 * row), cell, "black" if row else "#555555", font)
    pen.text((_MARGIN, sheet.height - 44), note, "#555555", chinese_font(16))
    return sheet


def overlaid(first: Pixels, second: Pixels) -> list[Image.Image]:
    """On a 米字格: each character alone, and then the second upon the first."""
    return [_on_grid(layers) for layers in ({"A": first}, {"B": second}, {"A": first, "B": second})]


def _on_grid(layers: dict[str, Pixels]) -> Image.Image:
    """Each at the same size, with its centre of ink at the middle, so that only differences of form remain."""
    grid = Image.new("RGB", (_GRID, _GRID), "#fffdf8")
    pen, end = ImageDraw.Draw(grid), _GRID - 1
    for line in ((0, 0, end, end), (0, end, end, 0), (end / 2, 0, end / 2, end), (0, end / 2, end, end / 2)):
        pen.line(line, _RULE)
    pen.rectangle((0, 0, end, end), outline="#c9776b", width=2)
    for side, patch in layers.items():
        ink = character_mask(patch, round(0.72 * _GRID)).astype(np.uint8)
        if (moments := cv2.moments(ink))["m00"]:
            corner = [round(_GRID / 2 - moments[name] / moments["m00"]) for name in ("m10", "m01")]
            opacity = 150 if side == "B" and len(layers) > 1 else 255
            grid.paste(_INKS[side], (corner[0], corner[1]), Image.fromarray(cv2.blur(ink * opacity, (2, 2))))
    return grid
