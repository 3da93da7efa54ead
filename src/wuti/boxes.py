"""Geometry on arrays of boxes."""

import numpy as np

from wuti.arrays import Boxes, Floats, Integers


def extents(boxes: Boxes) -> Floats:
    """Each box's width and height."""
    return np.asarray(boxes[..., 2:] - boxes[..., :2])


def centres(boxes: Boxes) -> Floats:
    return np.asarray((boxes[..., :2] + boxes[..., 2:]) / 2)


def areas(boxes: Boxes) -> Floats:
    return np.asarray(extents(boxes).prod(axis=-1, dtype=np.float64))


def around(middles: Floats, sizes: Floats) -> Boxes:
    """Boxes from their centres, and their widths and heights."""
    return np.concatenate([middles - sizes / 2, middles + sizes / 2], axis=-1)


def hull(boxes: Boxes) -> Boxes:
    """The smallest box that holds them all."""
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def clip(boxes: Boxes, width: float, height: float) -> Boxes:
    return np.asarray(np.clip(boxes, 0, [width, height, width, height]))


def shared_areas(first: Boxes, second: Boxes) -> Floats:
    """The area that boxes have in common, pair by pair, with NumPy's broadcasting."""
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    return np.asarray(np.maximum(sides, 0).prod(axis=-1, dtype=np.float64))


def overlapping_pairs(boxes: Boxes) -> tuple[Integers, Integers]:
    """The indices of each pair of boxes that overlap, found by a sweep, not by trying all pairs."""
    if len(boxes) < 2:
        return np.zeros(0, int), np.zeros(0, int)
    axis = int(np.argmax(extents(hull(boxes)) / (extents(boxes).mean(axis=0) + 1)))
    order = np.argsort(boxes[:, axis], kind="stable")
    places = np.arange(len(order))
    counts = np.maximum(np.searchsorted(boxes[order, axis], boxes[order, axis + 2]) - places - 1, 0)
    first = np.repeat(places, counts)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
    first, second = order[first], order[second]
    across = 1 - axis
    meet = (boxes[first, across] < boxes[second, across + 2]) & (boxes[second, across] < boxes[first, across + 2])
    return first[meet], second[meet]


def match_boxes(first: Boxes, second: Boxes, least_overlap: float) -> tuple[Integers, Integers]:
    """Pairs boxes one to one, best intersection over union first. The pairs are in the order of `first`."""
    boxes = np.vstack([first, second])
    one, other = np.sort(overlapping_pairs(boxes), axis=0)
    across = (one < len(first)) & (other >= len(first))
    one, other = one[across], other[across]
    shared = shared_areas(boxes[one], boxes[other])
    overlaps = shared / (areas(boxes[one]) + areas(boxes[other]) - shared)
    partners, taken = np.full(len(first), -1), set()
    for pair in np.argsort(-overlaps, kind="stable")[: (overlaps >= least_overlap).sum()]:
        if partners[one[pair]] < 0 and other[pair] not in taken:
            partners[one[pair]] = other[pair] - len(first)
            taken.add(other[pair])
    return np.flatnonzero(partners >= 0), partners[partners >= 0]
