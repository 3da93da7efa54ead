"""Decides which finds are calligraphy, and whether a page has any."""

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Flags, Floats, Pixels, weighted_median
from wuti.document.boxes import areas
from wuti.document.detections import FILLING, Detections
from wuti.document.scripts import SCRIPTS, Script
from wuti.stages.layout.lines import Line

_RED, _FAINT = 0.72, 0.45
_SURELY_WRITTEN, _FEWEST_TO_VOUCH, _CLEAR = 0.95, 6, 0.6
_LEAST_BELIEF_BY_CLARITY = (0.4, 0.8), (0.68, 0.56)
"""99 % of training pages lie above this line, and what is found in photos and drawings nearly always below."""


def odd_ink(picture: Pixels, boxes: Boxes) -> tuple[Flags, Flags]:
    """Which boxes hold redder ink than the page's usual, and which fainter."""
    if len(boxes) < 3:
        return np.zeros(len(boxes), bool), np.zeros(len(boxes), bool)
    steps = 1 + (boxes[:, 2] - boxes[:, 0]).astype(int) // 24
    windows = (
        picture[y0 : y1 + 1 : step, x0 : x1 + 1]
        for (x0, y0, x1, y1), step in zip(boxes.astype(int).tolist(), steps.tolist(), strict=True)
    )
    red, green, _ = 1 + np.fromiter((cv2.meanStdDev(window)[1].ravel() for window in windows), (float, 3)).T
    # Red on paper hardly shows in the red channel, and on a dark ground shows in no other.
    tint = np.log(red / green)
    contrast = np.maximum(red, green)
    weights = areas(boxes)
    usual_tint, usual_contrast = (weighted_median(values, weights) for values in (tint, contrast))
    return np.abs(tint - usual_tint) > -np.log(_RED), contrast < _FAINT * usual_contrast


def stamp_parts(red: Flags, scores: Floats) -> Flags:
    """Red writing among black is a teacher's model or a stamp, and the script tells which."""
    return np.asarray(red & (scores[:, SCRIPTS.index(Script.SEAL)] > 0.2))


def calligraphy(
    picture: Pixels, detections: Detections, lines: list[Line], scores: Floats, written: Floats, clarity: float
) -> Flags:
    """Which finds to keep: no line of print, no part of a stamp, no stain, and nothing of a doubtful page.

    `written` is the classifier's chance that each is calligraphy, and `clarity` how plainly they have an upright.
    """
    by_line = np.zeros(len(written))
    for line in lines:
        by_line[line.members] = written[line.members].sum() / len(line.members)
    # On a page that is largely print, a line that only just passes is print too.
    weights = detections.sizes**2
    printed = weights[by_line < 0.5].sum() > 0.3 * weights.sum()
    kept = by_line > (0.85 if printed else 0.5)
    red, faint = odd_ink(picture, detections.boxes)
    belief = detections.certainty * written
    kept &= ~stamp_parts(red, scores) & ~((red | faint) & (belief < 0.55))
    return kept & _convincing(picture, detections.only(kept), written[kept], clarity)


def _convincing(picture: Pixels, detections: Detections, written: Floats, clarity: float) -> bool:
    """The detector is unsure of wild cursive and of a character cut out alone, so the other two networks may vouch."""
    weights = detections.sizes**2 / (detections.sizes**2).sum()
    if len(written) <= 2 and areas(detections.boxes).sum() > FILLING * picture.shape[0] * picture.shape[1]:
        return bool(written @ weights > _SURELY_WRITTEN and clarity >= _CLEAR)
    if len(written) >= _FEWEST_TO_VOUCH and written @ weights > _SURELY_WRITTEN:
        return True
    return bool((detections.certainty * written) @ weights > np.interp(clarity, *_LEAST_BELIEF_BY_CLARITY))
