"""Geometry on arrays of boxes."""

import numpy as np

from wuti.document.arrays import Boxes, Floats, Integers, expand_ranges

_FEW = 200
"""Up to so many boxes, trying all pairs is quickest."""


def extents(boxes: Boxes) -> Floats:
    """Each box's width and height."""
    return np.asarray(boxes[..., 2:] - boxes[..., :2])


def centres(boxes: Boxes) -> Floats:
    return np.asarray((boxes[..., :2] + boxes[..., 2:]) / 2)


def areas(boxes: Boxes) -> Floats:
    sides = extents(boxes)
    return np.asarray(np.multiply(sides[..., 0], sides[..., 1], dtype=np.float64))


def around(middles: Floats, sizes: Floats) -> Boxes:
    """Boxes from their centres, and their widths and heights."""
    return np.concatenate([middles - sizes / 2, middles + sizes / 2], axis=-1)


def hull(boxes: Boxes) -> Boxes:
    """The smallest box that holds them all."""
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def clip(boxes: Boxes, width: float, height: float) -> Boxes:
    return np.asarray(np.minimum(np.maximum(boxes, 0), (width, height, width, height)))


def shared_areas(first: Boxes, second: Boxes) -> Floats:
    """The area that boxes have in common, pair by pair, with NumPy's broadcasting."""
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    return np.asarray(np.maximum(sides, 0).prod(axis=-1, dtype=np.float64))


def overlapping_pairs(boxes: Boxes) -> tuple[Integers, Integers]:
    """The indices of each pair of boxes that overlap."""
    if len(boxes) > _FEW:
        return _swept_pairs(boxes)
    x0, y0, x1, y1 = np.ascontiguousarray(boxes.T)
    starts_before = (x0[:, None] < x1) & (y0[:, None] < y1)
    first, second = np.divmod(np.flatnonzero(starts_before & starts_before.T), len(boxes))
    return first[once := first < second], second[once]


def _swept_pairs(boxes: Boxes) -> tuple[Integers, Integers]:
    """The page is cut into bands and each is swept from the left, so a box is tried only against those near it."""
    x0, y0, x1, y1 = (boxes - np.tile(boxes[:, :2].min(axis=0), 2)).T
    height = 3 * (y1 - y0).mean() + 1
    top, bottom = (y0 // height).astype(int), (y1 // height).astype(int)
    owners, bands = expand_ranges(top, bottom + 1)
    shifts = bands * (np.ceil(x1.max()) + 1)
    order = np.argsort(starts := x0[owners] + shifts, kind="stable")
    owners, bands = owners[order], bands[order]
    one, other = expand_ranges(np.arange(1, len(order) + 1), starts[order].searchsorted(x1[owners] + shifts[order]))
    first, second = owners[one], owners[other]
    # Two boxes may share several bands, and count only in the first of them.
    meet = (y0[first] < y1[second]) & (y0[second] < y1[first]) & (bands[one] == np.maximum(top[first], top[second]))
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
