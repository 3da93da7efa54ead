"""Array types, and the conventions that every package keeps.

Pictures are uint8, as (height, width, 3) in RGB or (height, width) in grey.
Boxes are rows of `[x0, y0, x1, y1]` in pixels, with x1 and y1 just outside the box.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

# OpenCV's annotations return "any number", so the element types stay open and the names carry them.
Pixels: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]
Boxes: TypeAlias = NDArray[Any]
Flags: TypeAlias = NDArray[np.bool_]

Table = TypeVar("Table", bound=NamedTuple)
"""Parallel arrays."""
_STEPS = np.linspace(0, 1, 100, endpoint=False)


def only(table: Table, chosen: Flags | Integers) -> Table:
    return table._make(column[chosen] for column in table)


def joined(tables: Sequence[Table]) -> Table:
    return tables[0] if len(tables) == 1 else tables[0]._make(map(np.concatenate, zip(*tables, strict=True)))


def centred(pictures: Sequence[Pixels], side: int, ground: bool | np.uint8) -> Pixels:
    """Each small picture in the middle of a square, which has the type of `ground`."""
    squares = np.full((len(pictures), side, side), ground)
    for square, picture in zip(squares, pictures, strict=True):
        top, left = (side - picture.shape[0]) // 2, (side - picture.shape[1]) // 2
        square[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return squares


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


def expand_ranges(starts: Integers, ends: Integers) -> tuple[Integers, Integers]:
    """Every number of every range, with the index of its range."""
    counts = np.maximum(ends - starts, 0)
    indices = np.repeat(np.arange(len(counts)), counts)
    return indices, np.arange(len(indices)) + (starts + counts - counts.cumsum())[indices]


def evenly(count: int, most: int) -> Integers:
    """Indices of all of so many things, or of `most` that are evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).astype(int)


def spreads(features: Floats, ddof: int = 0) -> Floats:
    """Each column's standard deviation, to divide by: 1 for a constant column."""
    spread = features.std(axis=0, ddof=ddof)
    return np.where(spread > 1e-12, spread, 1)


def weighted_median(values: Floats, weights: Floats) -> float:
    order = values.argsort()
    totals = weights[order].cumsum()
    return float(values[order[totals.searchsorted(totals[-1] / 2)]])


def densest(values: Floats, weights: Floats, reach: float) -> float:
    """The value with the most weight within `reach` of it: a mode for continuous values."""
    order = values.argsort()
    values, totals = values[order], np.concatenate([[0], weights[order].cumsum(dtype=float)])
    # Candidates at even steps of weight find the same heap as all would.
    middles = values[totals[1:].searchsorted(totals[-1] * _STEPS)]
    before, after = totals[values.searchsorted(middles - reach)], totals[values.searchsorted(middles + reach, "right")]
    best = (after - before).argmax()
    return float(values[totals[1:].searchsorted((before[best] + after[best]) / 2)])
