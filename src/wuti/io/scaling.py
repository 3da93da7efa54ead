"""Resizing that does not alias thin strokes."""

from collections.abc import Sequence

import cv2
import numpy as np

from wuti.document.arrays import Pixels

_MOST_BYTES, _SMALLEST_LEVEL = 48_000_000, 250**2
_MOST_SHRINKING = 1.6
"""Beyond this, interpolation skips pixels."""


def _halved(picture: Pixels, times: int) -> Pixels:
    """By exact means, which with interpolation for the rest is several times as fast as one area resize."""
    step = 2**times
    if times and picture.size > _MOST_BYTES and len(picture) >= 2 * step:
        # In parts, so that no large halving is held whole, and no turned view is copied whole by OpenCV.
        middle = len(picture) // (2 * step) * step
        return np.concatenate([_halved(part, times) for part in (picture[:middle], picture[middle:])])
    for _ in range(times):
        rows, columns = picture.shape[0] // 2, picture.shape[1] // 2
        picture = cv2.resize(picture[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
    return picture


def resize_to(picture: Pixels, width: int, height: int) -> Pixels:
    times, (rows, columns) = 0, picture.shape[:2]
    while columns >> times > _MOST_SHRINKING * width + 1 and rows >> times > _MOST_SHRINKING * height + 1:
        times += 1
    return cv2.resize(_halved(picture, times), (width, height), interpolation=cv2.INTER_LINEAR)


def resize(picture: Pixels, scale: float) -> Pixels:
    height, width = picture.shape[:2]
    return resize_to(picture, max(1, round(width * scale)), max(1, round(height * scale)))


class Pyramid:
    """A picture and its halvings, for cutting many windows at many scales."""

    def __init__(self, picture: Pixels) -> None:
        self._levels, step = {1: picture}, 1
        while picture.shape[0] * picture.shape[1] > _SMALLEST_LEVEL and min(picture.shape[:2]) > 16:
            times = 1 if picture.nbytes < 4 * _MOST_BYTES else 2
            picture, step = _halved(picture, times), step << times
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
