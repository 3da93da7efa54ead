"""Sets glyphs in columns and rows. Lengths are in units of the main text's character size."""

from dataclasses import dataclass, field

import numpy as np

from wuti.document.arrays import Boxes, Floats, Pixels
from wuti.document.boxes import hull
from wuti.document.scripts import Script
from wuti.io.scaling import resize, resize_to
from wuti.training.glyphs import LATIN, Hand
from wuti.training.samples import NOT_CALLIGRAPHY, Kind, class_of
from wuti.training.synthesis.chance import Rng, chance, log_uniform

FLOWING = (class_of(Script.RUNNING), class_of(Script.CURSIVE))


@dataclass
class Block:
    """Glyphs of one hand, size and ink."""

    kind: Kind
    label: int
    masks: list[Pixels]
    boxes: Boxes
    cells: Boxes = field(default_factory=lambda: np.zeros((0, 4)))
    """The squares or column strips that the writer may have ruled."""
    joined: bool = False

    @property
    def box(self) -> Boxes:
        return hull(self.boxes)

    def shift(self, x: float, y: float) -> "Block":
        self.boxes = self.boxes + np.array([x, y, x, y])
        self.cells = self.cells + np.array([x, y, x, y])
        return self

    def place(self, x: float, y: float, anchor: tuple[float, float] = (0, 0)) -> "Block":
        """Moves the block so that its anchor, (0, 0) top left to (1, 1) bottom right, lies at x, y."""
        x0, y0, x1, y1 = self.box
        return self.shift(x - x0 - anchor[0] * (x1 - x0), y - y0 - anchor[1] * (y1 - y0))


def _glyphs(rng: Rng, hand: Hand, count: int, size: float, spread: float) -> tuple[list[Pixels], Boxes]:
    """Masks, with the width and height at which a writer might set each."""
    masks = [hand.pick(rng) for _ in range(count)]
    if hand.label != NOT_CALLIGRAPHY and chance(rng, 0.3):
        masks = [_loosened(rng, mask) if chance(rng, 0.4) else mask for mask in masks]
    shapes = np.array([mask.shape[::-1] for mask in masks], float)
    shapes /= shapes.max(axis=1, keepdims=True)
    if hand.label == NOT_CALLIGRAPHY:
        return masks, shapes * size
    # Some writers fill every square alike; others keep each character's natural outline.
    usual = np.exp(np.log(shapes).mean(axis=0))
    evenness = rng.uniform(0, 0.7) * (shapes.min(axis=1, keepdims=True) > 0.4)
    shapes = shapes ** (1 - evenness) * usual**evenness
    leaning = {class_of(Script.SEAL): -0.05, class_of(Script.CLERICAL): 0.08}.get(hand.label, 0.0)
    stretch = np.exp(rng.normal(leaning, 0.08) + rng.normal(0, 0.03 + spread / 4, count))
    shapes *= np.stack([stretch, 1 / stretch], axis=1)
    shapes *= np.exp(np.clip(rng.normal(0, spread, (count, 1)), -0.75, 0.65))
    return masks, shapes * size / np.median(shapes.mean(axis=1))


def _loosened(rng: Rng, mask: Pixels) -> Pixels:
    """Its two parts drawn apart where least ink joins them, so that each might pass for a character."""
    axis = int(rng.integers(2))
    profile, length = mask.sum(axis=1 - axis), mask.shape[axis]
    if length < 40:
        return mask
    repeats = np.ones(length, int)
    repeats[length // 4 + profile[length // 4 : 3 * length // 4].argmin()] += int(length * rng.uniform(0.04, 0.2))
    return np.repeat(mask, repeats, axis=axis)


def grid(rng: Rng, hand: Hand, kind: Kind, columns: int, rows: int, size: float = 1, short: int = 0) -> Block:
    """Characters in even squares, with the last column `short` by so many."""
    count = columns * rows - short
    masks, shapes = _glyphs(rng, hand, count, size, rng.uniform(0.02, 0.16 if hand.label in FLOWING else 0.1))
    gap = log_uniform(rng, 0.025, 0.7)
    gaps = gap * np.exp(rng.normal(0, 0.7, 2)) if chance(rng, 0.7) else np.array([gap, gap])
    pitch = np.percentile(shapes, 75, axis=0) + size * (np.minimum(gaps, 1.2) - 0.03)
    if chance(rng, 0.25):
        pitch[:] = pitch.max()
    shapes = np.minimum(shapes, pitch * rng.uniform(0.96, 1.1))
    column, row = np.divmod(np.arange(columns * rows), rows)
    squares = np.stack([-column, row], axis=1) * pitch
    wander = 0 if hand.label == NOT_CALLIGRAPHY else rng.uniform(0, 0.05) * size
    middles = squares[:count] + rng.normal(0, wander, (count, 2))
    boxes = np.hstack([middles - shapes / 2, middles + shapes / 2])
    return Block(kind, hand.label, masks, boxes, np.hstack([squares - pitch / 2, squares + pitch / 2]))


def columns(rng: Rng, hand: Hand, kind: Kind, count: int, height: float, size: float = 1, last: float = 1) -> Block:
    """Free columns, in which each character takes the room that it needs. The last is cut to `last`."""
    flowing = hand.label in FLOWING
    spread = rng.uniform(0.08, 0.4) if flowing else rng.uniform(0.03, 0.12)
    most = int(2 * height / size) + 2
    masks, shapes = _glyphs(rng, hand, count * most, size, spread)
    if flowing and chance(rng, 0.5):
        _add_flourishes(rng, masks, shapes)
    gap = log_uniform(rng, 0.05, 0.4 if chance(rng, 0.85) else 1.2) - (0.07 if flowing else 0.01)
    pitch = np.percentile(shapes[:, 0], 70) + size * (log_uniform(rng, 0.1, 0.9) - 0.08)
    chosen, boxes, cells = [], [], []
    for column in range(count):
        indices = np.arange(column * most, (column + 1) * most)
        widths, heights = shapes[indices].T
        widths = np.minimum(widths, 1.3 * pitch)
        gaps = size * (gap + np.abs(rng.normal(0, spread / 3, most)) + 0.2 * (heights < 0.4 * size))
        bottoms = np.cumsum(heights + gaps) + rng.normal(0, spread * size / 2)
        x = -column * pitch + size * (rng.normal(0, spread / 4, most) + rng.normal(0, spread / 12) * np.arange(most))
        fits = max(1, int((bottoms <= height * (last if column == count - 1 else 1)).sum()))
        chosen += [masks[index] for index in indices[:fits]]
        boxes.append(np.stack([x - widths / 2, bottoms - heights, x + widths / 2, bottoms], axis=1)[:fits])
        cells.append([-(column + 0.5) * pitch, -0.2 * size, -(column - 0.5) * pitch, height + 0.2 * size])
    return Block(kind, hand.label, chosen, np.vstack(boxes), np.array(cells), joined=flowing and chance(rng, 0.5))


def _add_flourishes(rng: Rng, masks: list[Pixels], shapes: Floats) -> None:
    """Draws out some last strokes, as in 年 and 中, and shrinks some characters to repetition marks."""
    for index in np.flatnonzero(rng.random(len(masks)) < 0.45):
        mask = masks[index]
        foot = max(2, len(mask) // 7)
        if chance(rng, 0.06):
            masks[index] = resize(resize(mask, 0.1), 4)
            shapes[index] *= rng.uniform(0.2, 0.35)
        elif np.count_nonzero(mask[-foot:].max(axis=0) > 96) < 0.17 * mask.shape[1]:
            tail = resize_to(mask[-foot:], mask.shape[1], int(len(mask) * log_uniform(rng, 0.5, 2.4)))
            masks[index] = np.vstack([mask[:-foot], tail])
            shapes[index, 1] *= len(masks[index]) / len(mask)


def rows(rng: Rng, hand: Hand, kind: Kind, count: int, width: float, size: float) -> Block:
    """Horizontal lines of characters, or of Latin words."""
    gap = size * (0.4 if hand.label == LATIN else log_uniform(rng, 0.05, 0.3))
    leading = size * rng.uniform(1.25, 2)
    masks, boxes = [], []
    for line in range(count):
        x = 0.0
        while x == 0 or x < width:
            mask = hand.pick(rng)
            scale = size / (60 if hand.label == LATIN else max(mask.shape))
            glyph_height, glyph_width = scale * np.array(mask.shape)
            masks.append(mask)
            boxes.append([x, line * leading - glyph_height / 2, x + glyph_width, line * leading + glyph_height / 2])
            x += glyph_width + gap
    return Block(kind, min(hand.label, NOT_CALLIGRAPHY), masks, np.array(boxes))
