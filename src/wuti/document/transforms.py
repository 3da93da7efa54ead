"""From a page as it was given to its upright and deskewed pictures, and back."""

from dataclasses import dataclass

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Floats, Pixels
from wuti.document.boxes import around, centres, extents

_MOST_COPIED_BYTES = 150_000_000


def turn(picture: Pixels, rotation: int) -> Pixels:
    """Clockwise, by 0, 90, 180 or 270 degrees. A very large picture is turned as a view: slow to read, but no copy."""
    if picture.nbytes > _MOST_COPIED_BYTES:
        return np.rot90(picture, -rotation // 90)
    return cv2.rotate(picture, rotation // 90 - 1) if rotation else picture


def turned_boxes(boxes: Boxes, turns: int, width: int, height: int) -> Boxes:
    """Where boxes lie once their page, of this size, is turned clockwise."""
    for _ in range(turns % 4):
        x0, y0, x1, y1 = boxes.T
        boxes, width, height = np.stack([height - y1, x0, height - y0, x1], axis=-1), height, width
    return boxes


@dataclass(frozen=True)
class Deskewing:
    """The upright page is turned by `angle`, in radians, then scaled, and then cut from `corner` on."""

    angle: float = 0
    scale: float = 1
    corner: tuple[float, float] = (0, 0)

    @property
    def matrix(self) -> Floats:
        cosine, sine = np.cos(self.angle), np.sin(self.angle)
        return np.array([[cosine, -sine], [sine, cosine]])

    @property
    def _growth(self) -> float:
        """A tilted character needs a larger box than it does upright."""
        return float(np.cos(self.angle) + 0.4 * abs(np.sin(self.angle)))

    def apply(self, boxes: Boxes) -> Boxes:
        """From the upright page to the deskewed picture."""
        if not self.angle:
            return boxes
        turned = around(centres(boxes) @ self.matrix.T, extents(boxes) / self._growth)
        return np.asarray(turned * self.scale - np.tile(self.corner, 2))

    def undo(self, boxes: Boxes) -> Boxes:
        """From the deskewed picture to the upright page."""
        turned = (boxes + np.tile(self.corner, 2)) / self.scale
        return around(centres(turned) @ self.matrix, extents(turned) * self._growth)
