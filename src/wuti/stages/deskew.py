"""Sets the writing of a tilted photo upright. A rising horizontal is a mark of running script, so tilt misleads."""

from dataclasses import replace

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Pixels
from wuti.document.boxes import centres, extents, hull
from wuti.document.detections import Detections
from wuti.document.page import PageRecord
from wuti.document.transforms import Deskewing, turned_boxes
from wuti.io.pixels import to_grey
from wuti.io.scaling import resize
from wuti.stages.layout.neighbours import slopes, usual_slope

_LEAST = np.radians(5)
"""A hand's own columns drift by about this much."""
_LARGEST = 30_000
"""Beyond OpenCV's warps. A scroll this long is scanned straight."""
_AMPLE_SIZE = 96


def deskew(page: PageRecord) -> PageRecord:
    """A tilted page is also cut down to its writing, and halved if the characters are large."""
    boxes, sizes, picture = page.characters.boxes, page.characters.sizes, page.upright
    columns, rows = slopes(points := centres(boxes), sizes)
    down, across = usual_slope(columns, 4), usual_slope(rows, 3)
    one_row = len(points) > 0 and not down and np.ptp(points[:, 0]) > 2 * np.ptp(points[:, 1])
    angle = float(np.arctan(-across if one_row else down))
    if abs(angle) < _LEAST or sum(picture.shape) > _LARGEST:
        return page
    window, scale = hull(Deskewing(angle).apply(boxes)) + sizes.max() * np.array([-0.3, -0.3, 0.3, 0.3]), 1.0
    if np.sort(sizes)[len(boxes) // 10] > 2 * _AMPLE_SIZE:
        picture, window, scale = resize(picture, 0.5), window / 2, 0.5
    deskewing, size = Deskewing(angle, scale, tuple(window[:2])), np.ceil(extents(window)).astype(int).tolist()
    matrix = np.column_stack([deskewing.matrix, -window[:2]])
    deskewed = cv2.warpAffine(to_grey(picture), matrix, size, borderMode=cv2.BORDER_REPLICATE)
    return replace(page, deskewed=deskewed, deskewing=deskewing)


def page_with_boxes(picture: Pixels, boxes: Boxes, rotation: int = 0) -> PageRecord:
    """The record of a stored or edited page, whose boxes are given and not detected. They keep their order."""
    boxes = turned_boxes(boxes.astype(float), rotation // 90, picture.shape[1], picture.shape[0])
    characters = Detections(boxes, np.ones(len(boxes)), extents(boxes).max(axis=1), np.zeros(len(boxes)))
    return deskew(replace(PageRecord.of(picture, rotation=rotation), characters=characters))
