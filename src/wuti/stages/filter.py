"""Drops what is not calligraphy: lines of print, parts of stamps, stains, and all of a doubtful page."""

from dataclasses import replace

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Flags, Floats, Pixels, weighted_median
from wuti.document.boxes import areas
from wuti.document.detections import FILLING, Detections
from wuti.document.page import PageRecord
from wuti.document.scripts import SCRIPTS, Script
from wuti.stages.layout.lines import lay_out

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


def keep_calligraphy(page: PageRecord) -> PageRecord:
    if not (found := page.characters):
        return page
    by_line = (np.bincount(found.line, found.calligraphy) / np.bincount(found.line))[found.line]
    # On a page that is largely print, a line that only just passes is print too.
    weights = found.sizes**2
    printed = weights[by_line < 0.5].sum() > 0.3 * weights.sum()
    kept = by_line > (0.85 if printed else 0.5)
    red, faint = odd_ink(page.upright, found.boxes)
    kept &= ~stamp_parts(red, found.scores) & ~((red | faint) & (found.certainty * found.calligraphy < 0.55))
    kept &= _convincing(page, found[kept])
    # What was dropped may have held lines together, or kept them apart.
    return page if kept.all() else lay_out(replace(page, characters=found[kept]))


def _convincing(page: PageRecord, found: Detections) -> bool:
    """The detector is unsure of wild cursive and of a character cut out alone, so the other two networks may vouch."""
    weights = found.sizes**2 / (found.sizes**2).sum()
    surely_written = bool(found.calligraphy @ weights > _SURELY_WRITTEN)
    if len(found) <= 2 and areas(found.boxes).sum() > FILLING * page.upright[..., 0].size:
        return surely_written and page.clarity >= _CLEAR
    if len(found) >= _FEWEST_TO_VOUCH and surely_written:
        return True
    return bool((found.certainty * found.calligraphy) @ weights > np.interp(page.clarity, *_LEAST_BELIEF_BY_CLARITY))
