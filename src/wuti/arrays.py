"""Array types, and the conventions that every package keeps.

Pictures are uint8, as (height, width, 3) in RGB or (height, width) in grey.
Boxes are rows of `[x0, y0, x1, y1]` in pixels, with x1 and y1 just outside the box.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# OpenCV's annotations return "any number", so the element types stay open and the names carry them.
Pixels: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]
Boxes: TypeAlias = NDArray[Any]
Flags: TypeAlias = NDArray[np.bool_]


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def groups_by_gaps(values: Floats, gap: float) -> Integers:
    """Numbers the runs of values that lie no more than `gap` apart, from the smallest up."""
    order = np.argsort(values, kind="stable")
    groups = np.zeros(len(values), int)
    groups[order[1:]] = np.cumsum(np.diff(values[order]) > gap)
    return groups


def members_of(groups: Integers) -> list[Integers]:
    """The indices of each group's members."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)


def spreads(features: Floats, ddof: int = 0) -> Floats:
    """Each column's standard deviation, to divide by: 1 for a constant column."""
    spread = features.std(axis=0, ddof=ddof)
    return np.where(spread > 1e-12, spread, 1)


def densest(values: Floats, weights: Floats, reach: float) -> float:
    """The value with the most weight within `reach` of it: a mode for continuous values."""
    order = np.argsort(values)
    values, totals = values[order], np.concatenate([[0], np.cumsum(weights[order])])
    starts, ends = np.searchsorted(values, values - reach), np.searchsorted(values, values + reach, "right")
    best = np.argmax(totals[ends] - totals[starts])
    return float(values[np.searchsorted(totals[1:], (totals[starts[best]] + totals[ends[best]]) / 2)])
