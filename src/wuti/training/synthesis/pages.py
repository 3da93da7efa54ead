"""Paints a plan as a page: ground, rules, ink, stamps, mount and surroundings."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Integers, Pixels
from wuti.document.boxes import areas, around, clip, extents, hull
from wuti.io.scaling import resize_to
from wuti.training.glyphs import LATIN, GlyphBank
from wuti.training.samples import NOT_CALLIGRAPHY, Kind, Sample
from wuti.training.synthesis import materials
from wuti.training.synthesis.blocks import Block
from wuti.training.synthesis.chance import Rng, chance, log_uniform, one_of
from wuti.training.synthesis.clutter import clutter, draw_icons, lone_picture
from wuti.training.synthesis.materials import Palette, any_colour, paint, surface, tinted
from wuti.training.synthesis.plans import Planner, hull_of

_LARGEST_AREA = 420**2


class Synthesiser:
    def __init__(self, bank: GlyphBank, photos: Sequence[Pixels]) -> None:
        self._bank, self._photos = bank, photos

    def page(self, rng: Rng, label: int) -> Sample:
        """A page in the script of this class; for NOT_CALLIGRAPHY, a printed one."""
        if label == NOT_CALLIGRAPHY and chance(rng, 0.35):
            label = LATIN
        plan = Planner(self._bank, rng).sheet(label)
        frames = _frames(rng, hull_of(plan))
        size = (_LARGEST_AREA * rng.uniform(0.5, 1) / extents(frames[2]).prod()) ** 0.5
        page = self._painted(rng, plan, frames, float(np.clip(size, 13, 150)))
        return _trimmed(rng, page) if len(page.boxes) > 12 and chance(rng, 0.15) else page

    def specimen(self, rng: Rng, label: int) -> Sample:
        """A few characters with no mount around them: all that the classifier needs, and quicker."""
        plan = [Planner(self._bank, rng).specimen(label)]
        # Real pages bring plenty of small writing but no small print, which would then pass for writing.
        size = log_uniform(rng, 12, 68) if label >= NOT_CALLIGRAPHY else rng.uniform(36, 68)
        sheet = hull_of(plan) + np.array([-0.3, -0.3, 0.3, 0.3])
        return self._painted(rng, plan, (sheet, sheet, sheet), size)

    def false_alarms(self, rng: Rng) -> tuple[Pixels, Boxes]:
        """A picture with no writing, and boxes such as the detector might wrongly draw on it."""
        if self._photos and chance(rng, 0.6):
            return lone_picture(rng, self._photos, int(rng.integers(50, 120)))
        if chance(rng, 0.25):
            picture = surface(rng, (240, 240), tinted(rng, materials.WHITE) if chance(rng, 0.7) else any_colour(rng))
            return picture, draw_icons(rng, self._photos, picture)[:12]
        sizes = rng.uniform(25, 110) * rng.uniform(0.75, 1.25, (6, 2))
        return clutter(rng, self._photos, (140, 140)), around(rng.uniform(sizes / 2, 140 - sizes / 2), sizes)

    def _painted(self, rng: Rng, plan: list[Block], frames: tuple[Boxes, Boxes, Boxes], size: float) -> Sample:
        sheet, mount, whole = frames
        origin = np.tile(whole[:2], 2)

        def pixels(boxes: Boxes) -> Integers:
            return np.asarray(np.rint((boxes - origin) * size).astype(int))

        shape = tuple(pixels(whole)[:1:-1] + 1)
        colours = materials.palette(rng)
        picture = surface(rng, shape, colours.ground)
        if chance(rng, 0.08):
            _part_into_tiles(rng, picture, pixels(plan[0].cells), size)
        if chance(rng, 0.12):
            self._show_through(rng, picture, plan[0], pixels(plan[0].boxes), colours)
        if chance(rng, 0.35):
            _rule(
                rng, picture, [pixels(block.cells) for block in plan if block.kind != Kind.INSCRIPTION], colours, size
            )
        placed = [_at_least_one_pixel(pixels(block.boxes)) for block in plan]
        # Stamps go down first: the ink of a character shows through a later stamp.
        for block, boxes in sorted(zip(plan, placed, strict=True), key=lambda pair: pair[0].kind != Kind.STAMP):
            _write(rng, picture, block, boxes, colours)
        if chance(rng, 0.7 if colours.rubbing else 0.15):
            strength = rng.uniform(0.4, 1) if colours.rubbing else rng.uniform(0.1, 0.6)
            paint(picture, materials.blemishes(rng, shape, size), colours.ink, strength)
        if chance(rng, 0.06):  # Ink and rubbing side by side, as copybooks print them.
            _invert_bands(rng, picture, pixels(plan[0].cells))
        self._mount(rng, picture, pixels(sheet), pixels(mount))
        if chance(rng, 0.15):
            self._watermark(rng, picture)
        counts = [len(boxes) for boxes in placed]
        return Sample(
            picture,
            np.vstack(placed).astype(float),
            np.repeat([block.kind for block in plan], counts),
            np.repeat([np.median(extents(boxes).mean(axis=1)) for boxes in placed], counts),
            np.repeat([block.label for block in plan], counts),
        )

    def unwritten(self, rng: Rng) -> Sample:
        if self._photos and chance(rng, 0.35):
            picture = lone_picture(rng, self._photos, int(rng.integers(200, 360)))[0]
        else:
            picture = clutter(rng, self._photos, tuple(rng.integers(200, 360, 2)))
        for _ in range(one_of(rng, (0, 1, 8), (6, 2, 1))):
            self._watermark(rng, picture)
        return Sample(picture, np.zeros((0, 4)), np.zeros(0, int), np.zeros(0), np.zeros(0, int))

    def _mount(self, rng: Rng, picture: Pixels, sheet: Integers, mount: Integers) -> None:
        if chance(rng, 0.25):
            cv2.rectangle(
                picture, sheet[:2].tolist(), sheet[2:].tolist(), any_colour(rng).tolist(), int(rng.integers(1, 6))
            )
        if (mount != sheet).any():
            colour = tinted(rng, materials.WHITE) if chance(rng, 0.5) else any_colour(rng)
            _surround(picture, sheet, surface(rng, picture.shape, colour))
        if mount[:2].any():
            _surround(picture, mount, clutter(rng, self._photos, picture.shape))

    def _watermark(self, rng: Rng, picture: Pixels) -> None:
        height, width = picture.shape[:2]
        side = max(4, int(max(height, width) * rng.uniform(0.02, 0.055)))
        x = int(width - side * rng.uniform(5, 9) if chance(rng, 0.7) else width * rng.random())
        y = int(height - side * rng.uniform(2.2, 3) if chance(rng, 0.7) else height * rng.random())
        mask = np.zeros((height, width), np.uint8)
        for line, label in enumerate((NOT_CALLIGRAPHY, LATIN)):
            hand, left = self._bank.hand(rng, label), x
            while left < x + 5 * side:
                glyph = hand.pick(rng)
                right = left + max(2, side * min(glyph.shape[1] // glyph.shape[0] or 1, 4))
                _press(mask, glyph, (left, y + line * (side + 1), right, y + line * (side + 1) + side))
                left = right + 1
        paint(
            picture,
            mask,
            tinted(rng, one_of(rng, (materials.RED, materials.WHITE, (120, 120, 120))), 25),
            rng.uniform(0.4, 1),
        )

    @staticmethod
    def _show_through(rng: Rng, picture: Pixels, block: Block, boxes: Integers, colours: Palette) -> None:
        """The faint, mirrored writing of the leaf behind."""
        mask = _ink_layer(rng, picture.shape, block, _at_least_one_pixel(boxes))
        paint(picture, cv2.blur(cv2.flip(mask, 1), (3, 3)), colours.ink, rng.uniform(0.04, 0.16))


def _trimmed(rng: Rng, page: Sample) -> Sample:
    """The page cut through its outer characters and stamps, as a careless photograph does."""
    height, width = page.picture.shape[:2]
    left, top, right, bottom = (rng.uniform(0, 0.12, 4) * [width, height, width, height]).astype(int)
    picture = page.picture[top : height - bottom, left : width - right]
    moved = page.boxes - [left, top, left, top]
    boxes = clip(moved, picture.shape[1], picture.shape[0])
    shown = areas(boxes) / areas(moved)
    kinds = np.where(shown > np.where(page.kinds == Kind.STAMP, 0.3, 0.62), page.kinds, Kind.UNSURE)
    kept = shown > 0.3
    return Sample(picture, boxes[kept], kinds[kept], page.sizes[kept], page.classes[kept])


def _frames(rng: Rng, text: Boxes) -> tuple[Boxes, Boxes, Boxes]:
    """The sheet, its mount, and the whole picture, each around the one before."""
    outwards, span = np.array([-1, -1, 1, 1]), float(extents(text).prod() ** 0.5)
    sheet = text + outwards * log_uniform(rng, 0.02, min(1.5, 0.3 * span + 0.05)) * rng.uniform(0.5, 1.5, 4)
    mount = sheet + outwards * chance(rng, 0.35) * span * log_uniform(rng, 0.02, 0.2) * np.tile(
        rng.uniform(0.2, 1.5, 2), 2
    )
    return sheet, mount, mount + outwards * chance(rng, 0.25) * span * rng.uniform(0.02, 0.4, 4)


def _part_into_tiles(rng: Rng, picture: Pixels, cells: Integers, size: float) -> None:
    """Light gutters between squares or columns, as where cuttings are pasted into an album."""
    colour, gutter = tinted(rng, materials.WHITE, 12).tolist(), max(1, int(size * rng.uniform(0.03, 0.14)))
    for cell in cells.tolist():
        cv2.rectangle(picture, cell[:2], cell[2:], colour, gutter)


def _invert_bands(rng: Rng, picture: Pixels, cells: Integers) -> None:
    axis = int(rng.integers(2))
    for start, end in np.unique(np.maximum(cells[:, [axis, axis + 2]], 0), axis=0)[rng.integers(2) :: 2].tolist():
        band = picture[start:end] if axis else picture[:, start:end]
        band[:] = 255 - band


def _surround(picture: Pixels, window: Integers, outside: Pixels) -> None:
    x0, y0, x1, y1 = window
    outside[y0 : y1 + 1, x0 : x1 + 1] = picture[y0 : y1 + 1, x0 : x1 + 1]
    picture[:] = outside


def _at_least_one_pixel(boxes: Integers) -> Integers:
    return np.hstack([boxes[:, :2], np.maximum(boxes[:, 2:], boxes[:, :2] + 1)])


def _press(layer: Pixels, glyph: Pixels, box: Sequence[int]) -> None:
    x0, y0, x1, y1 = box
    if x0 >= 0 and y0 >= 0 and x1 <= layer.shape[1] and y1 <= layer.shape[0]:
        np.maximum(layer[y0:y1, x0:x1], resize_to(glyph, x1 - x0, y1 - y0), out=layer[y0:y1, x0:x1])


def _ink_layer(rng: Rng, shape: tuple[int, ...], block: Block, boxes: Integers) -> Pixels:
    layer = np.zeros(shape[:2], np.uint8)
    weight = one_of(rng, (0, -2, -3, 2, 3, 4), (8, 2, 1, 2, 1, 0.5)) if block.kind <= Kind.INSCRIPTION else 0
    brush = np.ones((abs(weight),) * 2, np.uint8)
    for glyph, box in zip(block.masks, boxes.tolist(), strict=True):
        if weight > 0:
            glyph = cv2.dilate(glyph, brush)
        elif weight < 0 and cv2.mean(thinner := cv2.erode(glyph, brush))[0] > 0.55 * cv2.mean(glyph)[0]:
            glyph = thinner
        _press(layer, glyph, box)
    if block.joined:
        _join(rng, layer, boxes)
    return layer


def _join(rng: Rng, layer: Pixels, boxes: Integers) -> None:
    """The thread that a brush trails from one character into the next."""
    for upper, lower in pairwise(boxes):
        if lower[1] > upper[1] and chance(rng, 0.45):
            ends = [_ink_point(rng, layer, upper, 0.9), _ink_point(rng, layer, lower, 0.12)]
            cv2.line(
                layer,
                ends[0],
                ends[1],
                (230,),
                max(1, int((upper[2] - upper[0]) * rng.uniform(0.01, 0.06))),
                cv2.LINE_AA,
            )


def _ink_point(rng: Rng, layer: Pixels, box: Integers, depth: float) -> tuple[int, int]:
    y = min(int(box[1] + depth * (box[3] - box[1])), layer.shape[0] - 1)
    row = layer[y, box[0] : box[2]]
    return int(box[0] + (np.argmax(row + 60 * rng.random(len(row))) if len(row) else 0)), y


def _write(rng: Rng, picture: Pixels, block: Block, boxes: Integers, colours: Palette) -> None:
    x0, y0, x1, y1 = hull(boxes)
    window, size = picture[y0:y1, x0:x1], float(np.median(extents(boxes)))
    if not window.size:
        return
    layer = _ink_layer(rng, window.shape, block, boxes - [x0, y0, x0, y0])
    if block.kind != Kind.PRINT:
        layer = materials.worn_ink(rng, layer, size)
    if block.kind == Kind.STAMP and chance(rng, 0.3):  # Old impressions have lost whole patches.
        layer = materials.faded(rng, layer, size)
    if block.kind == Kind.STAMP and chance(rng, 0.6 if colours.rubbing else 0.92):
        paint(window, layer, tinted(rng, one_of(rng, ((200, 65, 45), (165, 60, 45))), 12), rng.uniform(0.3, 1))
        return
    if block.kind == Kind.MAIN and chance(rng, 0.06):  # Carved or raised letters cast a shadow.
        shadow = np.roll(layer, rng.integers(-1, 2, 2) * max(1, int(size / 30)), (0, 1))
        paint(window, shadow, 255 - colours.ink, 0.7)
    paint(window, layer, colours.ink, 1 if chance(rng, 0.75) else rng.uniform(0.5, 1))


def _rule(rng: Rng, picture: Pixels, cell_sets: list[Integers], colours: Palette, size: float) -> None:
    """Column rules, squares, or the crosses and diagonals of practice paper."""
    mask = np.zeros(picture.shape[:2], np.uint8)
    thickness = max(1, int(size * log_uniform(rng, 0.008, 0.06)))
    sides, guides = one_of(rng, (2, 4), (1, 3)), one_of(rng, (0, 2, 4), (3, 1, 2))
    for x0, y0, x1, y1 in np.vstack(cell_sets).tolist():
        x, y = (x0 + x1) // 2, (y0 + y1) // 2
        if sides == 4 and y1 - y0 < 2 * (x1 - x0):
            for line in [(x, y0, x, y1), (x0, y, x1, y), (x0, y0, x1, y1), (x0, y1, x1, y0)][:guides]:
                cv2.line(mask, line[:2], line[2:], (130,))
        for line in [(x0, y0, x0, y1), (x1, y0, x1, y1), (x0, y0, x1, y0), (x0, y1, x1, y1)][:sides]:
            cv2.line(mask, line[:2], line[2:], (255,), thickness)
    colour = one_of(rng, (colours.ink, tinted(rng, materials.RED, 20), any_colour(rng)), (3, 3, 1))
    paint(picture, mask, colour, rng.uniform(0.25, 1))
