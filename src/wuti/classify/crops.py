"""Cuts characters out of a page in the one form that the classifier knows."""

import cv2
import numpy as np

from wuti.arrays import Boxes, Floats, Pixels
from wuti.boxes import around, centres, clip, extents
from wuti.images.scaling import resize

CROP_SIDE = 64
GROUND = 56
"""The grey level of the bare ground in a crop. Ink is lighter, whatever its colour on the page."""
CONTRAST = 56
"""The root mean square of a character's departure from its ground, in grey levels."""
_MARGIN = 0.06


def cut_crops(grey: Pixels, boxes: Boxes) -> Pixels:
    """One square crop for each box: aspect ratio kept, neighbours left out, contrast levelled."""
    sizes = extents(boxes)
    padded = around(centres(boxes), sizes + 2 * _MARGIN * sizes.max(axis=1, keepdims=True) + 1)
    windows = clip(np.rint(padded), grey.shape[1], grey.shape[0]).astype(int)
    crops = np.full((len(boxes), CROP_SIDE, CROP_SIDE), GROUND, np.uint8)
    for crop, (x0, y0, x1, y1) in zip(crops, windows.tolist(), strict=True):
        if x1 > x0 and y1 > y0:
            ink = _levelled(resize(grey[y0:y1, x0:x1], CROP_SIDE / max(x1 - x0, y1 - y0)))
            top, left = (CROP_SIDE - ink.shape[0]) // 2, (CROP_SIDE - ink.shape[1]) // 2
            crop[top : top + ink.shape[0], left : left + ink.shape[1]] = ink
    return crops


def _levelled(patch: Pixels) -> Pixels:
    rim = np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]])
    rim.sort(kind="stable")
    ground = float(rim[len(rim) // 2])
    mean, spread = (statistic.item() for statistic in cv2.meanStdDev(patch))
    gain = CONTRAST / ((spread**2 + (mean - ground) ** 2) ** 0.5 + 2)
    if mean < ground:
        gain = -gain
    return cv2.addWeighted(patch, gain, patch, 0, GROUND - gain * ground)


def network_input(crops: Pixels) -> Floats:
    return (crops[:, None].astype(np.float32) - GROUND) / CONTRAST
