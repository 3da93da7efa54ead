"""Notices a page that was scanned sideways or upside down."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Floats, Pixels, log_softmax
from wuti.document.results import PageResult

_MOST_COPIED_BYTES = 150_000_000
_FEWEST_SURE, _MOST_ASKED, _PLAINLY_UPRIGHT = 4, 16, -0.4
_MARGIN_OF_ONE, _MARGIN = 4.2, 1.0
"""How far a turn's mean log score must lie above upright's. Most pages are upright, and 口 or 十 says nothing."""


class Orientation(NamedTuple):
    turns: int = 0
    """Clockwise quarter turns that set the page upright."""
    clarity: float = 0.6
    """The characters' mean chance of lying so. What is no calligraphy points nowhere, and gets about a quarter."""


def orientation(orientation_network: Callable[[slice], Floats], count: int) -> Orientation:
    """`compass` gives four logits for each of a stretch of the `count` characters, ranked clearest first."""
    scores = log_softmax(orientation_network(slice(_FEWEST_SURE)))
    if count > _FEWEST_SURE and scores[:, 0].mean() < _PLAINLY_UPRIGHT:
        scores = np.vstack([scores, log_softmax(orientation_network(slice(_FEWEST_SURE, _MOST_ASKED)))])
    support, margin = scores.mean(axis=0), np.interp(count, (1, _FEWEST_SURE), (_MARGIN_OF_ONE, _MARGIN))
    turns = int(support.argmax()) if support.max() - support[0] > margin else 0
    return Orientation(turns, float(np.exp(scores[:, turns]).mean()))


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


def turned_back(result: PageResult, turns: int) -> PageResult:
    """The result of a page that was turned upright to be read, on the page as it was given."""
    width, height = result.width or 0, result.height or 0
    moved = result.with_boxes(lambda boxes: turned_boxes(boxes, -turns, width, height))
    return replace(moved, rotation=90 * turns, **({"width": height, "height": width} if turns % 2 else {}))  # type: ignore[arg-type]
