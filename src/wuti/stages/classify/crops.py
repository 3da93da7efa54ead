"""Cuts characters out of a page in the one form that the classifier knows."""

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Floats, Pixels, centred
from wuti.io.ink import cut_patches, ground_level
from wuti.io.scaling import resize
from wuti.models.runtime import Network

CROP_SIDE, _BATCH = 64, 32
GROUND = 56
"""The grey level of the bare ground in a crop. Ink is lighter, whatever its colour on the page."""
CONTRAST = 56
"""The root mean square of a character's departure from its ground, in grey levels."""


def cut_crops(picture: Pixels, boxes: Boxes) -> Pixels:
    """One square crop for each box: aspect ratio kept, neighbours left out, contrast levelled."""
    return centred([_levelled(patch) for patch in cut_patches(picture, boxes)], CROP_SIDE, np.uint8(GROUND))


def _levelled(patch: Pixels) -> Pixels:
    if not patch.size:
        return patch
    patch = resize(patch, CROP_SIDE / max(patch.shape))
    ground = ground_level(patch)
    mean, spread = (statistic.item() for statistic in cv2.meanStdDev(patch))
    gain = CONTRAST / ((spread**2 + (mean - ground) ** 2) ** 0.5 + 2)
    if mean < ground:
        gain = -gain
    return cv2.addWeighted(patch, gain, patch, 0, GROUND - gain * ground)


def network_input(crops: Pixels) -> Floats:
    return (crops[:, None].astype(np.float32) - GROUND) / CONTRAST


def crop_logits(network: Network, picture: Pixels, boxes: Boxes, classes: int) -> Floats:
    logits = np.zeros((len(boxes), classes))
    for start in range(0, len(boxes), _BATCH):
        logits[start : start + _BATCH] = network(network_input(cut_crops(picture, boxes[start : start + _BATCH])))
    return logits
