"""The stroke paper's segmentation: project the ink into columns, and each column into characters."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from wuti.document.arrays import Flags, Floats, Integers
from wuti.document.boxes import extents
from wuti.document.detections import Detections
from wuti.document.page import PageRecord
from wuti.io.ink import page_mask
from wuti.io.pixels import to_grey
from wuti.io.scaling import resize

_WORKING_AREA = 1500**2


def segment_by_projection(page: PageRecord) -> PageRecord:
    """Needs upright columns on an even ground. It knows no stamps, and tells inscriptions by size alone."""
    scale = min(1, (_WORKING_AREA / page.upright[..., 0].size) ** 0.5)
    ink = _without_rules(page_mask(to_grey(resize(page.upright, scale))))
    boxes, sizes = [], []
    for left, right in _columns(ink.sum(axis=0)):
        found = []
        for top, bottom in _characters(ink[:, left:right].sum(axis=1), right - left):
            x, y, width, height = cv2.boundingRect(ink[top:bottom, left:right].astype(np.uint8))
            if max(width, height) > 0.3 * (right - left):
                found.append([left + x, top + y, left + x + width, top + y + height])
        boxes += found
        sizes += [np.median(extents(np.array(found)))] * len(found) if found else []
    certain, table = np.ones(len(boxes)), np.reshape(boxes, (-1, 4)) / scale
    return replace(page, characters=Detections(table, certain, np.array(sizes) / scale, inscription=0.3 * certain))


def _without_rules(ink: Flags) -> Flags:
    """Frames and grids would join every column to the next."""
    marks = ink.astype(np.uint8)
    height, width = ink.shape
    # In a picture one character high or wide, a long stroke is no rule.
    length = max(min(height, width), max(height, width) // 2) * 0.7
    for shape in ((1, int(length) | 1), (int(length) | 1, 1)):
        rules = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones(shape, np.uint8), borderValue=(0,))
        ink = ink & ~cv2.dilate(rules, np.ones((3, 3), np.uint8)).astype(bool)
    return ink if ink.sum() > 0.3 * marks.sum() or min(height, width) > 300 else marks.astype(bool)


def _runs(profile: Floats) -> Integers:
    """The start and end of each stretch that stands above the profile's floor."""
    floor, usual = np.percentile(profile, [5, 85])
    inked = profile > min(floor, 0.3 * usual) + 0.06 * usual
    return np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)


def _columns(profile: Floats) -> list[tuple[int, int]]:
    runs = _runs(profile)
    if not len(runs):
        return []
    widths = runs[:, 1] - runs[:, 0]
    usual = float(np.quantile(widths, 0.5, weights=widths, method="inverted_cdf"))
    return [
        (start, end)
        for start, end in _grouped(runs, profile, usual, widest_gap=0.15)
        if end - start > max(0.2 * usual, 7)
    ]


def _characters(profile: Floats, width: int) -> list[tuple[int, int]]:
    runs = _runs(profile)
    heights = runs[:, 1] - runs[:, 0]
    whole = heights[(heights > 0.5 * width) & (heights < 1.6 * width)]
    return _grouped(runs, profile, float(np.median(whole)) if len(whole) else width, widest_gap=0.4)


def _grouped(runs: Integers, profile: Floats, usual: float, widest_gap: float) -> list[tuple[int, int]]:
    """Joins the pieces of one character, closest first, and cuts touching ones where the ink is thinnest."""
    spans = [(start, end) for start, end in runs.tolist()]
    while joinable := [
        (after[0] - before[1], index)
        for index, (before, after) in enumerate(pairwise(spans))
        if after[1] - before[0] < 1.25 * usual and after[0] - before[1] < widest_gap * usual
    ]:
        index = min(joinable)[1]
        spans[index : index + 2] = [(spans[index][0], spans[index + 1][1])]
    pieces = []
    for start, end in spans:
        while end - start > max(1.6 * usual, 8):
            near, far = start + max(1, int(0.6 * usual)), start + int(1.3 * usual) + 2
            cut = near + int(profile[near:far].argmin())
            pieces.append((start, cut))
            start = cut
        pieces.append((start, end))
    return pieces
