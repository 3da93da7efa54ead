"""Sets the writing of a tilted photo upright. A rising horizontal is a mark of running script, so tilt misleads."""

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Pixels
from wuti.document.boxes import around, centres, extents, hull
from wuti.document.detections import Detections
from wuti.io.pixels import to_grey
from wuti.io.scaling import resize
from wuti.stages.orient import turn, turned_boxes

_LEAST = np.radians(5)
"""A hand's own columns drift by about this much."""
_LARGEST = 30_000
"""Beyond OpenCV's warps. A scroll this long is scanned straight."""
_AMPLE_SIZE = 96


def set_upright(picture: Pixels, boxes: Boxes, rotation: int) -> tuple[Pixels, Boxes]:
    """A page and its known characters, without its rotation or any tilt."""
    turned = turned_boxes(boxes.astype(float), rotation // 90, picture.shape[1], picture.shape[0])
    return upright(turn(picture, rotation), Detections.given(turned))


def upright(picture: Pixels, detections: Detections) -> tuple[Pixels, Boxes]:
    """The page and its boxes, turned if they need to be, and then halved if the characters are large."""
    points = centres(detections.boxes)
    down, across = detections.leans[0].slope(4), detections.leans[1].slope(3)
    one_row = len(points) > 0 and not down and np.ptp(points[:, 0]) > 2 * np.ptp(points[:, 1])
    angle = np.arctan(-across if one_row else down)
    if abs(angle) < _LEAST or sum(picture.shape) > _LARGEST:
        return picture, detections.boxes
    cosine, sine = np.cos(angle), np.sin(angle)
    matrix = np.array([[cosine, -sine], [sine, cosine]])
    # A tilted character needs a larger box than it does upright.
    boxes = around(points @ matrix.T, extents(detections.boxes) / (cosine + 0.4 * abs(sine)))
    window = hull(boxes) + detections.sizes.max() * np.array([-0.3, -0.3, 0.3, 0.3])
    if np.sort(detections.sizes)[len(boxes) // 10] > 2 * _AMPLE_SIZE:
        picture, boxes, window = resize(picture, 0.5), boxes / 2, window / 2
    size = np.ceil(extents(window)).astype(int).tolist()
    turned = cv2.warpAffine(
        to_grey(picture), np.column_stack([matrix, -window[:2]]), size, borderMode=cv2.BORDER_REPLICATE
    )
    return turned, boxes - np.tile(window[:2], 2)
