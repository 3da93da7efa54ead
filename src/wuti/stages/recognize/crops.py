"""Cuts characters out of a page in the form that the recogniser takes."""

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Pixels
from wuti.document.boxes import around, centres, extents
from wuti.io.ink import with_margin
from wuti.io.pixels import to_grey
from wuti.io.scaling import resize_to

SIDE = 48
_STRETCH, _MARGIN = 0.65, 0.08


def windows(boxes: Boxes) -> Boxes:
    """Each box is stretched most of the way to a square: hands differ in proportions, but 日 is not 曰."""
    sizes = extents(boxes).astype(float)
    longer = sizes.max(axis=1, keepdims=True)
    sizes = sizes**_STRETCH * longer ** (1 - _STRETCH) + 2 * _MARGIN * longer
    return np.asarray(np.rint(around(centres(boxes), sizes + 1)).astype(int))


def cut_crops(picture: Pixels, boxes: Boxes) -> Pixels:
    """One grey square for each box. The network itself levels the contrast."""
    crops = np.zeros((len(boxes), SIDE, SIDE), np.uint8)
    height, width = picture.shape[:2]
    for crop, (x0, y0, x1, y1) in zip(crops, windows(boxes).tolist(), strict=True):
        if (part := picture[max(y0, 0) : max(y1, 0), max(x0, 0) : max(x1, 0)]).size:
            patch, beyond = to_grey(part), (max(-x0, 0), max(-y0, 0), max(x1 - width, 0), max(y1 - height, 0))
            patch = with_margin(patch, *beyond) if any(beyond) else patch
            crop[:] = cv2.resize(resize_to(patch, 2 * SIDE, 2 * SIDE), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return crops
