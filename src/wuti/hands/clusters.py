"""Groups works of one script by hand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.cluster import hierarchy

from wuti.document.arrays import Floats, Integers
from wuti.hands.model import FEWEST_CHARACTERS, Hand, HandCalibration, directions, similarities

_LIKELY, _UNLIKELY, _FEWEST_FELLOWS, _A_PAGE = 0.75, 0.2, 2, np.array(30)
_BLOCK = 256


@dataclass(frozen=True)
class Tree:
    merges: Floats
    """SciPy's linkage matrix, on 1 less the similarity."""
    cut: float
    order: Integers
    """The works as the dendrogram lists them."""
    groups: Integers
    """Numbered from 1 in that order."""
    places: Floats
    """On a map of the two directions in which the hands differ most."""


@dataclass(frozen=True)
class Member:
    work: str | None
    work_id: int
    page_id: int
    calligrapher: str | None
    script: str
    group: int
    x: float
    y: float
    stray: bool
    """It is unlike the other works of its calligrapher's in this script."""


@dataclass(frozen=True)
class Clustering:
    script: str
    members: list[Member]
    """In the dendrogram's order."""
    tree: Tree = field(repr=False)


def grow_tree(hands: Sequence[Hand], calibration: HandCalibration) -> Tree:
    """Works join a group while, on average, they are three times as likely to be one hand as two."""
    levels = np.linspace(0, 1, 201)
    cut = 1 - float(np.interp(_LIKELY, calibration.same_hand(levels, _A_PAGE, _A_PAGE), levels))
    if len(hands) < 2:
        return Tree(np.zeros((0, 4)), cut, np.zeros(1, int), np.ones(1, int), np.zeros((1, 2)))
    # A work of a few characters is like nothing, and so joins no group.
    vectors = directions(hands).astype(float) * [[hand.count >= FEWEST_CHARACTERS] for hand in hands]
    blocks = (1 - vectors[top : top + _BLOCK] @ vectors[top:].T for top in range(0, len(vectors), _BLOCK))
    distances = np.concatenate([row[index + 1 :] for block in blocks for index, row in enumerate(block)])
    merges = hierarchy.linkage(distances.clip(min=0, out=distances), "average")
    order, groups = hierarchy.leaves_list(merges), hierarchy.fcluster(merges, cut, "distance")
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups[order].tolist()), start=1)}
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    return Tree(merges, cut, order, np.array([numbers[group] for group in groups.tolist()]), centred @ axes)


def strays(hands: Sequence[Hand], calligraphers: Sequence[str | None], calibration: HandCalibration) -> set[int]:
    """Works that are unlike every other of their calligrapher's, where those others are like one another."""
    found, works_of = set(), defaultdict(list)
    for index, name in enumerate(calligraphers):
        works_of[name].append(index)
    for name, members in works_of.items():
        if name and len(members) > _FEWEST_FELLOWS:
            own, counts = [hands[it] for it in members], np.array([hands[it].count for it in members])
            similarity = similarities(own, own) - 9 * np.eye(len(own))
            nearest = calibration.same_hand(similarity.max(axis=1), counts, counts[similarity.argmax(axis=1)])
            if nearest.max() > 0.5:
                found.update(np.compress(nearest < _UNLIKELY, members).tolist())
    return found
