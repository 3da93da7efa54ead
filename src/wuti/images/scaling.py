"""Resizing that does not alias thin strokes."""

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
