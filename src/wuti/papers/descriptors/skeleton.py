"""A character's skeleton, as branches between ends and junctions."""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.morphology import skeletonize

from wuti.document.arrays import Flags, Floats
from wuti.io.ink import MASK_SIDE

ROW = MASK_SIDE + 2
"""Every mask lies in a square of this side, with a bare rim. A pixel is named by `y * ROW + x`."""

_AROUND = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
_BITS = np.insert(2 ** np.arange(8), 4, 0).reshape(3, 3).astype(np.float32)


def _steps(code: int) -> tuple[int, ...]:
    """The steps to a pixel's neighbours. A diagonal one that can be reached round a corner is no fork."""
    present = {place for bit, place in enumerate(_AROUND) if code >> bit & 1}
    return tuple(dy * ROW + dx for dx, dy in sorted(present) if not (dx and dy and present & {(dx, 0), (0, dy)}))


_STEPS = [_steps(code) for code in range(256)]


@dataclass(frozen=True)
class Skeleton:
    pixels: list[int]
    branches: list[list[int]]
    """Runs of pixels. Each starts and stops at a free end or a junction, unless it is a closed ring."""
    widths: Floats
    """The stroke's width at each pixel of the square, by the pixel's name."""


def skeleton_of(mask: Flags) -> Skeleton:
    square = np.zeros((ROW, ROW), np.uint8)
    square[1 : 1 + mask.shape[0], 1 : 1 + mask.shape[1]] = mask
    thin = skeletonize(square).view(np.uint8)  # type: ignore[no-untyped-call]
    pixels = np.flatnonzero(thin)
    codes = cv2.filter2D(thin, -1, _BITS, borderType=cv2.BORDER_CONSTANT).ravel()[pixels]
    steps = dict(zip(pixels.tolist(), [_STEPS[code] for code in codes.tolist()], strict=True))
    # The distance runs to the centre of the nearest bare pixel, half a pixel beyond the edge.
    widths = 2 * cv2.distanceTransform(square, cv2.DIST_L2, cv2.DIST_MASK_5).ravel() - 0.5
    return Skeleton(list(steps), _branches(steps), widths)


def _branches(steps: dict[int, tuple[int, ...]]) -> list[list[int]]:
    passages = {pixel: ways for pixel, ways in steps.items() if len(ways) == 2}

    def walk(start: int, step: int) -> list[int]:
        branch = [start, pixel := start + step]
        while ways := passages.pop(pixel, None):
            step = ways[ways[0] == -step]
            branch.append(pixel := pixel + step)
        return branch

    branches = [
        walk(pixel, step)
        for pixel, ways in steps.items()
        if len(ways) != 2
        for step in ways
        if pixel + step in passages or (step > 0 and len(steps[pixel + step]) != 2)
    ]
    while passages:
        pixel, ways = passages.popitem()
        branches.append(walk(pixel, ways[0]))
    return branches
