"""Tells ink from ground, whether it is dark on paper or light on a rubbing."""

from collections.abc import Iterator

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Flags, Pixels
from wuti.document.boxes import around, centres, clip, extents
from wuti.io.pixels import to_grey
from wuti.io.scaling import resize

MASK_SIDE = 64
"""The longer side of every character's mask."""
_MARGIN = 0.06
_WORKING_SIDE, _LARGEST_SIDE = 72, 256


def cut_patches(picture: Pixels, boxes: Boxes) -> Iterator[Pixels]:
    """Each box in grey, with a little ground around it. A box beyond the page gives an empty patch."""
    sizes = extents(boxes)
    windows = np.rint(around(centres(boxes), sizes + 2 * _MARGIN * sizes.max(axis=1, keepdims=True) + 1)).astype(int)
    inside = clip(windows, picture.shape[1], picture.shape[0])
    for (x0, y0, x1, y1), beyond in zip(inside.tolist(), np.abs(windows - inside).tolist(), strict=True):
        patch = to_grey(picture[y0:y1, x0:x1]) if x1 > x0 and y1 > y0 else np.zeros((0, 0), np.uint8)
        yield with_margin(patch, *beyond) if any(beyond) and patch.size else patch


def with_margin(picture: Pixels, left: int, top: int, right: int, bottom: int) -> Pixels:
    """More ground around a grey or colour picture whose ink may run to its edge."""
    small = resize(picture, min(1, MASK_SIDE / max(picture.shape[:2])))
    ground = _ground_of_tight_cut(to_grey(small))
    colour = np.atleast_1d(np.median(small[ground], axis=0)).tolist()
    return cv2.copyMakeBorder(picture, top, bottom, left, right, cv2.BORDER_CONSTANT, value=colour)


def whole_patch(grey: Pixels) -> Pixels:
    """A picture of one character as a patch. However tightly it was cut, all its ink is its own."""
    return with_margin(grey, *[1 + round(_MARGIN * max(grey.shape))] * 4)


def _ground_of_tight_cut(grey: Pixels) -> Flags:
    """The rim alone misleads here: that of 口 is all ink. But strokes are thinner than the spaces between them."""
    light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1]
    if light.all() or not light.any():
        return np.ones(grey.shape, bool)
    light_room, dark_room = (cv2.distanceTransform(tone, cv2.DIST_L2, 3).max() for tone in (light, 1 - light))
    light_rim = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]]).mean()
    # Where neither sign is clear, ink is dark.
    return np.asarray(light == (2 * np.log(light_room / dark_room) + 2 * light_rim > 0.5))


def ground_level(patch: Pixels) -> float:
    """The median of the patch's rim."""
    rim = np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]])
    rim.sort(kind="stable")
    return float(rim[len(rim) // 2])


def character_mask(patch: Pixels, side: int = MASK_SIDE) -> Flags:
    """One character's ink, cut to its box and scaled to `side`. With no ink it is one false pixel."""
    if patch.size == 0 or patch.min() == patch.max():
        return np.zeros((1, 1), bool)
    longest = max(patch.shape)
    patch = resize(patch, min(max(longest, _WORKING_SIDE, side), max(_LARGEST_SIDE, side)) / longest)
    light = cv2.threshold(patch, 0, 1, cv2.THRESH_OTSU)[1]
    # Otsu's level may lie anywhere in an empty range of tones. Halfway between the two is the same in either polarity.
    level = (cv2.mean(patch, light)[0] + cv2.mean(patch, 1 - light)[0]) / 2
    if ground_level(patch) > level:
        patch, level = 255 - patch, 255 - level
    ink = (patch > level).view(np.uint8)
    own = _own_parts(ink)
    x, y, width, height = cv2.boundingRect(own)
    if not width:
        return np.zeros((1, 1), bool)
    # Scaling the greys, and only then cutting at the level, keeps a stroke's edge smooth.
    cleaned = np.where(ink > own, np.uint8(max(0, level // 2)), patch)[y : y + height, x : x + width]
    return _without_pinholes(resize(cleaned, side / max(width, height)) > level)


def _own_parts(ink: Pixels) -> Pixels:
    """The ink less specks, and less what reaches in from a neighbour or a rule."""
    _, parts, stats, middles = cv2.connectedComponentsWithStats(ink)
    area = stats[:, cv2.CC_STAT_AREA]
    size = np.array(ink.shape[::-1])
    at_edge = (stats[:, :2] == 0) | (stats[:, :2] + stats[:, 2:4] == size)
    intruding = (at_edge & (np.abs(middles / size - 0.5) > 0.4)).any(axis=1)
    kept = (area > 0.008 * area[1:].sum()) & ~intruding
    kept[0] = False
    return np.asarray(kept.view(np.uint8).take(parts.astype(int)))


def _without_pinholes(mask: Flags) -> Flags:
    """Each hole left by a dry brush would become a loop in the skeleton."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats((~mask).astype(np.uint8), connectivity=4)
    return np.asarray(mask | (stats[:, cv2.CC_STAT_AREA] < 5).take(parts.astype(int)))


def page_mask(grey: Pixels) -> Flags:
    """A whole page's ink, under uneven light."""
    small = resize(grey, min(1, 200 / max(grey.shape)))
    # Ink is the rarer tone, so a wide median is the ground, and ink lies in the longer tail from it.
    ground = cv2.medianBlur(small, 2 * (max(small.shape) // 5) + 1)
    departure = grey.astype(np.float32) - cv2.resize(ground, grey.shape[::-1])
    if (departure**3).mean() < 0:
        departure = -departure
    level, ink = cv2.threshold(np.clip(departure, 0, 255).astype(np.uint8), 0, 1, cv2.THRESH_OTSU)
    return np.asarray(ink.astype(bool) & (level > 10))
