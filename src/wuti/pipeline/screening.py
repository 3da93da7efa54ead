"""Decides which finds are calligraphy, and whether a page has any."""

import cv2
import numpy as np

from wuti.arrays import Boxes, Flags, Floats, Pixels, weighted_median
from wuti.boxes import areas
from wuti.layout.finds import FILLING, Finds
from wuti.layout.lines import Line
from wuti.scripts import SCRIPTS, Script

_RED, _FAINT = 0.72, 0.45
_SURELY_WRITTEN, _FEWEST_TO_VOUCH = 0.95, 6
_LEAST_BELIEF = 0.64
"""99 % of training pages lie above this, and what is found in photos and drawings nearly always below."""


def odd_ink(picture: Pixels, boxes: Boxes) -> tuple[Flags, Flags]:
    """Which boxes hold redder ink than the page's usual, and which fainter."""
    if len(boxes) < 3:
        return np.zeros(len(boxes), bool), np.zeros(len(boxes), bool)
    steps = 1 + (boxes[:, 2] - boxes[:, 0]).astype(int) // 24
    windows = (
        picture[y0 : y1 + 1 : step, x0 : x1 + 1 : step]
        for (x0, y0, x1, y1), step in zip(boxes.astype(int).tolist(), steps.tolist(), strict=True)
    )
    red, green, _ = 1 + np.array([cv2.meanStdDev(window)[1].ravel() for window in windows]).T
    # Red on paper hardly shows in the red channel, and on a dark ground shows in no other.
    tint = np.log(red / green)
    contrast = np.maximum(red, green)
    usual_tint, usual_contrast = (weighted_median(values, areas(boxes)) for values in (tint, contrast))
    return np.abs(tint - usual_tint) > -np.log(_RED), contrast < _FAINT * usual_contrast


def stamp_parts(red: Flags, scores: Floats) -> Flags:
    """Red writing among black is a teacher's model or a stamp, and the script tells which."""
    return np.asarray(red & (scores[:, SCRIPTS.index(Script.SEAL)] > 0.2))


def calligraphy(picture: Pixels, finds: Finds, lines: list[Line], scores: Floats, written: Floats) -> Flags:
    """Which finds to keep: no line of print, no part of a stamp, no stain, and nothing of a doubtful page."""
    by_line = np.zeros(len(written))
    for line in lines:
        by_line[line.members] = written[line.members].sum() / len(line.members)
    # On a page that is largely print, a line that only just passes is print too.
    weights = finds.sizes**2
    printed = weights[by_line < 0.5].sum() > 0.3 * weights.sum()
    kept = by_line > (0.85 if printed else 0.5)
    red, faint = odd_ink(picture, finds.boxes)
    belief = finds.certainty * written
    kept &= ~stamp_parts(red, scores) & ~((red | faint) & (belief < 0.55))
    return kept & _convincing(picture, finds.only(kept), written[kept])


def _convincing(picture: Pixels, finds: Finds, written: Floats) -> bool:
    """The detector is unsure of wild cursive and of a character cut out alone, so there the classifier may vouch."""
    weights = finds.sizes**2 / (finds.sizes**2).sum()
    alone = len(written) <= 2 and areas(finds.boxes).sum() > FILLING * picture.shape[0] * picture.shape[1]
    if (alone or len(written) >= _FEWEST_TO_VOUCH) and written @ weights > _SURELY_WRITTEN:
        return True
    return bool(not alone and (finds.certainty * written) @ weights > _LEAST_BELIEF)
