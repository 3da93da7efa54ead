"""Traces a skeleton into strokes, as a brush would have run: straight on through every crossing."""

import math
from collections import defaultdict
from itertools import combinations, pairwise

import cv2
import numpy as np

from wuti.papers.descriptors.skeleton import ROW, Skeleton

Run = list[int]
"""Pixels in order, named as in `Skeleton`."""

_REACH = 9
_STRAIGHT_ON = math.cos(math.radians(35))
_ACUTE = math.cos(math.radians(81))
_CORNER = math.cos(math.radians(45))
_SHORTEST = 6
_SPUR, _BRIDGE = 0.8, 2.0
"""The longest of each, in stroke widths."""


def trace(skeleton: Skeleton) -> list[Run]:
    """Strokes, each from its left or upper end, in writing order: top to bottom, left to right, outside in.

    A stroke that turns a sharp corner is given as its legs, since each has a direction of its own.
    """
    branches, junction_of = _cleaned(skeleton)
    legs = [leg for run in _joined(branches, junction_of) for leg in _legs(run) if len(leg) >= _SHORTEST]
    strokes = [leg[::-1] if _backwards(leg) else leg for leg in legs]
    return sorted(strokes, key=lambda stroke: (stroke[0] // ROW // 6, stroke[0] % ROW // 6, -len(stroke)))


def _step(start: int, end: int) -> complex:
    return complex(end % ROW - start % ROW, end // ROW - start // ROW)


def is_vertical(stroke: Run) -> bool:
    step = _step(stroke[0], stroke[-1])
    return abs(step.imag) > abs(step.real)


def _backwards(stroke: Run) -> bool:
    step = _step(stroke[0], stroke[-1])
    return (step.imag if is_vertical(stroke) else step.real) < 0


def _heading(branch: Run, tip: int) -> complex:
    """The unit direction in which a branch leaves one of its ends."""
    reach = min(_REACH, len(branch) - 1)
    step = _step(tip, branch[reach if tip == branch[0] else -1 - reach]) or 1
    return step / abs(step)


def _cleaned(skeleton: Skeleton) -> tuple[list[Run], dict[int, int]]:
    """The branches that are real, and for each of their ends, the junction that it belongs to.

    Thinning leaves spurs at blunt ends, and turns one crossing into two forks joined by a bridge,
    which is the longer the more slantwise the strokes cross.
    """
    meeting: dict[int, list[Run]] = defaultdict(list)
    for branch in skeleton.branches:
        meeting[branch[0]].append(branch)
        meeting[branch[-1]].append(branch)

    def splays(fork: int, stem: Run) -> bool:
        arms = [_heading(branch, fork) for branch in meeting[fork] if branch is not stem]
        return len(arms) == 2 and (arms[0] * arms[1].conjugate()).real > _ACUTE

    junction_of, branches = {end: end for end in meeting}, []
    for branch in skeleton.branches:
        forks = [end for end in (branch[0], branch[-1]) if len(meeting[end]) > 2]
        length = (len(branch) - 1) / float(skeleton.widths[forks[0]]) if forks else math.inf
        if len(forks) == 2 and (length <= _SPUR or (length < _BRIDGE and all(splays(end, branch) for end in forks))):
            old, new = junction_of[forks[0]], junction_of[forks[1]]
            junction_of.update({end: new for end, junction in junction_of.items() if junction == old})
        elif length > _SPUR:
            branches.append(branch)
    return branches, junction_of


def _joined(branches: list[Run], junction_of: dict[int, int]) -> list[Run]:
    """Pairs the branches at each junction, straightest first. Branch i has the ends 2i and 2i + 1."""
    arms: dict[int, list[tuple[int, complex]]] = defaultdict(list)
    for index, branch in enumerate(branches):
        for side, tip in enumerate((branch[0], branch[-1])):
            arms[junction_of[tip]].append((2 * index + side, _heading(branch[::-1] if side else branch, tip)))
    partner: dict[int, int] = {}
    for meeting in arms.values():
        if len(meeting) > 1:
            pairs = sorted(((a * b.conjugate()).real, one, other) for (one, a), (other, b) in combinations(meeting, 2))
            for cosine, one, other in pairs:
                if (-cosine > _STRAIGHT_ON or len(meeting) == 2) and one not in partner and other not in partner:
                    partner[one], partner[other] = other, one
    runs, used = [], set()
    for first in sorted(range(2 * len(branches)), key=partner.__contains__):  # Free ends, then rings.
        run: Run = []
        end: int | None = first
        while end is not None and end // 2 not in used:
            used.add(end // 2)
            run += branches[end // 2][:: -1 if end % 2 else 1]
            end = partner.get(end ^ 1)
        if len(run) >= _SHORTEST:
            runs.append(run)
    return runs


def _legs(run: Run) -> list[Run]:
    if abs(_step(run[0], run[-1])) > 0.95 * len(run) or len(run) < 2 * _SHORTEST:
        return [run]
    if run[0] == run[-1]:
        run = run[:-1]
    points = np.stack(np.divmod(np.array(run, np.int32), ROW), axis=1)
    bends = [y * ROW + x for y, x in cv2.approxPolyDP(points, 3.0, False)[:, 0].tolist()]
    cuts = [0]
    for bend, after in pairwise(bends[1:]):
        # Measured from the last cut, so that a round turn is parted too.
        turn = _step(run[cuts[-1]], bend) * _step(bend, after).conjugate()
        if turn.real < _CORNER * abs(turn) and bend in run[cuts[-1] :]:
            cuts.append(run.index(bend, cuts[-1]))
    return [run[start : end + 1] for start, end in pairwise([*cuts, len(run)])]
