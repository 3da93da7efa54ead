"""Distances between pairs of characters, and between the scripts' style vectors."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from wuti.document.arrays import Floats, Integers, members_of, spreads

_BLOCK = 512


class PairType(NamedTuple):
    """What the two characters of a pair have in common."""

    character: bool
    work: bool
    script: bool


@dataclass(frozen=True)
class Distances:
    """Of no pairs at all, the mean and spread are 0."""

    count: int
    mean: float
    spread: float


def pool(groups: Iterable[Distances]) -> Distances:
    """The statistics of several groups of pairs as one, from theirs alone."""
    total = Distances(0, 0.0, 0.0)
    for group in groups:
        if count := total.count + group.count:
            old, new = total.count / count, group.count / count
            variance = old * total.spread**2 + new * group.spread**2 + old * new * (total.mean - group.mean) ** 2
            total = Distances(count, old * total.mean + new * group.mean, variance**0.5)
    return total


def pair_distances(features: Floats, characters: Any, works: Any, scripts: Any) -> dict[PairType, Distances]:
    """Standardised Euclidean distances of all pairs, by (same character, same work, same script).

    The pairs are streamed in blocks, so memory grows with the characters and not with the pairs.
    """
    features = np.asarray(features, float)
    points = (features - features.mean(axis=0)) / spreads(features)
    labels = np.stack([np.unique(values, return_inverse=True)[1] for values in (characters, works, scripts)], axis=1)
    # First the pairs that share at least these labels, which needs no comparison of labels pair by pair.
    sums = np.zeros((2, 2, 2, 3))
    for shared in product((0, 1), repeat=3):
        groups = np.unique(labels * shared, axis=0, return_inverse=True)[1].ravel()
        for members in members_of(groups):
            if len(members) > 1:
                sums[shared] += _power_sums(points[members])
    for axis in range(3):  # Then those that share exactly these.
        at_least = np.moveaxis(sums, axis, 0)
        at_least[0] -= at_least[1]
    return {PairType(*map(bool, shared)): _from_sums(*sums[shared].tolist()) for shared in product((0, 1), repeat=3)}


def _power_sums(points: Floats) -> tuple[float, float, float]:
    """Over all pairs: their number, the sum of their distances, and of their squared distances."""
    squares, ones = np.square(points).sum(axis=1, keepdims=True), np.ones((len(points), 1))
    left, right = np.hstack([-2 * points, squares, ones]), np.hstack([points, ones, squares])
    total = 0.0
    for row in range(0, len(points), _BLOCK):
        for column in range(row, len(points), _BLOCK):
            block = left[row : row + _BLOCK] @ right[column : column + _BLOCK].T
            np.sqrt(np.abs(block, out=block), out=block)
            total += (block.sum() - block.trace()) / 2 if row == column else block.sum()
    return len(points) * (len(points) - 1) / 2, total, len(points) ** 2 * float(points.var(axis=0).sum())


def _from_sums(count: float, total: float, squares: float) -> Distances:
    if not count:
        return Distances(0, 0.0, 0.0)
    return Distances(int(count), total / count, max(0, squares / count - (total / count) ** 2) ** 0.5)


def style_vectors(features: Floats, scripts: Integers) -> Floats:
    """Each script's mean features, in the sorted order of the labels."""
    return np.array([np.asarray(features)[np.asarray(scripts) == script].mean(axis=0) for script in np.unique(scripts)])


def style_distances(vectors: Floats) -> Floats:
    """The distance matrix, with each feature standardised over the vectors themselves."""
    points = vectors / spreads(vectors, ddof=1)
    return np.asarray(np.linalg.norm(points[:, None] - points, axis=2))
