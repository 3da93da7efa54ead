"""Which characters stand next to which, and how their columns and rows lean."""

from math import log
from statistics import median

import numpy as np

from wuti.document.arrays import Floats, Integers
from wuti.document.boxes import around, overlapping_pairs

SAME_SIZE = log(1.45)
_ENOUGH = 20_000
"""Characters to tell a slope from."""


def neighbours(points: Floats, sizes: Floats, across: float, along: float) -> tuple[Integers, Integers, Floats]:
    """Pairs of like size within so many sizes of each other, upper first, and the step between them in sizes."""
    first, second = overlapping_pairs(around(points, sizes[:, None] * [across, along]))
    alike = np.abs(np.log(sizes[first] / sizes[second])) < SAME_SIZE
    first, second = first[alike], second[alike]
    swap = points[first, 1] > points[second, 1]
    upper, lower = np.where(swap, second, first), np.where(swap, first, second)
    steps = points.take(lower, axis=0) - points.take(upper, axis=0)
    return upper, lower, steps * (2 / (sizes[upper] + sizes[lower]))[:, None]


def usual_slope(slopes: list[float], fewest: int) -> float:
    return median(slopes) if len(slopes) >= fewest else 0.0


def slopes(points: Floats, sizes: Floats) -> tuple[list[float], list[float]]:
    """Of each character's step to the next one in its column, and to the next one in its row."""
    upper, lower, steps = neighbours(points[:_ENOUGH], sizes[:_ENOUGH], 2.5, 2.5)
    order = np.hypot(*steps.T).argsort()
    upper, lower, (x, y) = upper[order], lower[order], steps.take(order, axis=0).T
    return _slopes(upper, x, y), _slopes(np.where(x > 0, upper, lower), y, x)


def _slopes(starts: Integers, across: Floats, along: Floats) -> list[float]:
    """From steps that are given shortest first."""
    steep = np.flatnonzero(np.abs(across) < 0.6 * np.abs(along))[::-1]
    shortest = dict(zip(starts[steep].tolist(), (across[steep] / along[steep]).tolist(), strict=True))
    return list(shortest.values())
