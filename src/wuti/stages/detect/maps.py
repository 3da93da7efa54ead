"""What goes into the detector network and what comes out: the contract that training shares."""

from enum import IntEnum

import cv2
import numpy as np

from wuti.document.arrays import Floats, Pixels

STRIDE = 4
"""Pixels of the input for each cell of the maps."""
SIDE_MULTIPLE = 32
"""The network halves its input five times."""
TARGET_SIZE = 28.0
"""The character size, in input pixels, that the network sees best. Lengths are relative to it."""
SURVEY_SIDE = 192
"""A first pass over a whole page has the area of a square of this side."""


class Channel(IntEnum):
    CHARACTER = 0  # logit, peaks at a character's centre
    STAMP = 1  # logit, peaks at a stamp's centre
    OFFSET_X = 2  # from the cell to that centre, in quarters of the target size
    OFFSET_Y = 3
    WIDTH = 4  # log, relative to the target size
    HEIGHT = 5
    WRITING = 6  # logit: the cell lies in calligraphy of any size, however small or large
    SIZE = 7  # log of that calligraphy's usual character size, relative to the target size
    INSCRIPTION = 8  # logit: that calligraphy stands beside a main text


OFFSET_UNIT = TARGET_SIZE / 4


def network_input(picture: Pixels) -> Floats:
    """An RGB picture as (3, height, width), standardised and padded to the network's multiple."""
    means, spreads = cv2.meanStdDev(picture)
    # The floor keeps the grain of a blank page from being raised to the contrast of ink.
    gain = 1 / (float(spreads.mean()) + 12)
    bottom, right = (-side % SIDE_MULTIPLE for side in picture.shape[:2])
    padded = cv2.copyMakeBorder(picture, 0, bottom, 0, right, cv2.BORDER_CONSTANT, value=means.ravel().tolist())
    planes = np.array(cv2.split(padded), np.float32)
    planes -= float(means.mean())
    planes *= gain
    return planes
