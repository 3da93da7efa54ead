"""Characters in the one form that the hand network knows: ink alone, with nothing of paper, stone or scanner."""

from collections.abc import Iterable

import numpy as np

from wuti.document.arrays import Floats, Pixels, centred
from wuti.io.ink import MASK_SIDE, character_mask


def ink_tiles(patches: Iterable[Pixels]) -> Pixels:
    """For each grey picture of a character, a square with its ink at 255 in the middle."""
    return centred([character_mask(patch) for patch in patches], MASK_SIDE, np.uint8(0)) * 255


def network_input(tiles: Pixels) -> Floats:
    return tiles[:, None].astype(np.float32) / 127.5 - 0.5
