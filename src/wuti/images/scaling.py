"""Resizing that does not alias thin strokes."""

from collections.abc import Sequence

import cv2

from wuti.arrays import Pixels


def resize_to(picture: Pixels, width: int, height: int) -> Pixels:
    # Halving by exact means and then interpolating is several times as fast as one area resize.
    while picture.shape[1] > 1.6 * width + 1 and picture.shape[0] > 1.6 * height + 1:
        rows, columns = picture.shape[0] // 2, picture.shape[1] // 2
        picture = cv2.resize(picture[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR)


def resize(picture: Pixels, scale: float) -> Pixels:
    height, width = picture.shape[:2]
    return resize_to(picture, max(1, round(width * scale)), max(1, round(height * scale)))


def cut_out(picture: Pixels, box: Sequence[int], side: int) -> Pixels:
    """A box with a little of its surroundings, scaled so that its longer side is `side`."""
    x0, y0, x1, y1 = box
    margin = 1 + max(x1 - x0, y1 - y0) // 12
    patch = picture[max(0, y0 - margin) : y1 + margin, max(0, x0 - margin) : x1 + margin]
    return resize(patch, side / max(patch.shape[:2]))
