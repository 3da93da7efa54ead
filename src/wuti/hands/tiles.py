"""Characters in the one form that the hand network knows: ink alone, with nothing of paper, stone or scanner."""

from collections.abc import Iterable

import numpy as np

from wuti.document.arrays import Floats, Pixels
from wuti.io.ink import MASK_SIDE, character_mask


def ink_tiles(patches: Iterable[Pixels]) -> Pixels:
    """For each grey picture of a character, a square with its ink at 255 in the middle."""
    masks = [character_mask(patch) for patch in patches]
    tiles = np.zeros((len(masks), MASK_SIDE, MASK_SIDE), np.uint8)
    for tile, mask in zip(tiles, masks, strict=True):
        top, left = (MASK_SIDE - mask.shape[0]) // 2, (MASK_SIDE - mask.shape[1]) // 2
        tile[top : top + mask.shape[0], left : left + mask.shape[1]] = 255 * mask
    return tiles


def network_input(tiles: Pixels) -> Floats:
    return tiles[:, None].astype(np.float32) / 127.5 - 0.5
