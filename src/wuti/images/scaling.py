"""Resizing that does not alias thin strokes."""

from collections.abc import Sequence

import cv2
import numpy as np

from wuti.arrays import Pixels

_BAND_PIXELS, _MOST_KEPT_BYTES, _SMALLEST_LEVEL = 4_000_000, 64_000_000, 250**2
_MOST_SHRINKING = 1.6
"""Beyond this, interpolation skips pixels."""


def _halved(picture: Pixels) -> Pixels:
    """In bands, since OpenCV first copies whatever is not stored row by row, as a turned view is not."""
    rows, columns = picture.shape[0] // 2, picture.shape[1] // 2
    half, band = np.empty((rows, columns, *picture.shape[2:]), picture.dtype), 1 + _BAND_PIXELS // (4 * columns)
    for top in range(0, rows, band):
        part = half[top : top + band]
        whole = picture[2 * top : 2 * (top + len(part)), : 2 * columns]
        cv2.resize(whole, (columns, len(part)), part, interpolation=cv2.INTER_AREA)
    return half


def resize_to(picture: Pixels, width: int, height: int) -> Pixels:
    # Halving by exact means and then interpolating is several times as fast as one area resize.
    while picture.shape[1] > _MOST_SHRINKING * width + 1 and picture.shape[0] > _MOST_SHRINKING * height + 1:
        picture = _halved(picture)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR)


def resize(picture: Pixels, scale: float) -> Pixels:
    height, width = picture.shape[:2]
    return resize_to(picture, max(1, round(width * scale)), max(1, round(height * scale)))


class Pyramid:
    """A picture and its halvings, for cutting many windows at many scales."""

    def __init__(self, picture: Pixels) -> None:
        self._levels, step = {1: picture}, 1
        while picture.shape[0] * picture.shape[1] > _SMALLEST_LEVEL and min(picture.shape[:2]) > 16:
            picture, step = _halved(picture), 2 * step
            if picture.nbytes < _MOST_KEPT_BYTES:
                self._levels[step] = picture

    def cut(self, window: Sequence[float], scale: float) -> tuple[Pixels, list[int]]:
        """The window at this scale, and the window as it was rounded to whole pixels."""
        step = max(step for step in self._levels if step == 1 or step * scale < 2 / _MOST_SHRINKING)
        level = self._levels[step]
        x0, y0 = min(int(window[0] / step), level.shape[1] - 1), min(int(window[1] / step), level.shape[0] - 1)
        part = level[y0 : 1 + max(y0, int(window[3] / step)), x0 : 1 + max(x0, int(window[2] / step))]
        return resize(part, step * scale), [step * edge for edge in (x0, y0, x0 + part.shape[1], y0 + part.shape[0])]


def cut_out(picture: Pixels, box: Sequence[int], side: int) -> Pixels:
    """A box with a little of its surroundings, scaled so that its longer side is `side`."""
    x0, y0, x1, y1 = box
    margin = 1 + max(x1 - x0, y1 - y0) // 12
    patch = picture[max(0, y0 - margin) : y1 + margin, max(0, x0 - margin) : x1 + margin]
    return resize(patch, side / max(patch.shape[:2]))
