"""Sorts a page's lines by script and size."""

from collections.abc import Hashable, Iterable
from itertools import combinations
from math import log

import numpy as np

from wuti.document.arrays import Floats, Integers, groups_by_gaps, members_of
from wuti.document.detections import Line
from wuti.document.scripts import BLENDS, SCRIPTS

_CLEARLY, _HARDLY = 0.7, 0.12
_MOSTLY, _SELDOM, _FEWEST_IN_BLOCK = 0.5, 0.25, 6
"""Lines that already stand apart need less to count as another script."""
_OTHER_SIZE, _OTHER_BLOCK_SIZE = log(1.8), 0.25


def line_groups(lines: list[Line], scores: Floats) -> Integers:
    """For each line, the number of the group whose verdict it shares. A title or a colophon stands by itself."""
    kinds = 2 * groups_by_gaps(np.log([line.size for line in lines]), _OTHER_SIZE) + [line.main for line in lines]
    blocks, groups = _blocks(lines), np.zeros(len(lines), int)

    def mean(some: Integers) -> tuple[Floats, int]:
        members = np.concatenate([lines[index].members for index in some])
        return scores[members].mean(axis=0), len(members)

    for peers in members_of(kinds):
        parts, first = [peers[part] for part in members_of(blocks[peers])], groups.max() + 1
        if len(parts) > 1 and _some_differ([shares for shares, count in map(mean, parts) if count >= _FEWEST_IN_BLOCK]):
            for part in parts:
                for same in members_of(script_groups([lines[index] for index in part], scores)):
                    groups[part[same]] = first + mean(part[same])[0].argmax()
        else:
            groups[peers] = first + script_groups([lines[index] for index in peers], scores)
    return groups


def _blocks(lines: list[Line]) -> Integers:
    """Numbers the sets of lines in one passage, role and size."""
    sizes, blocks = np.log([line.size for line in lines]), np.zeros(len(lines), int)
    for alike in members_of(_numbered((line.panel, line.passage, line.main) for line in lines)):
        blocks[alike] = blocks.max() + 1 + groups_by_gaps(sizes[alike], _OTHER_BLOCK_SIZE)
    return blocks


def _some_differ(shares: list[Floats]) -> bool:
    return any(
        min(one.max(), other.max()) > _MOSTLY and max(one[other.argmax()], other[one.argmax()]) < _SELDOM
        for one, other in combinations(shares, 2)
    )


def script_groups(lines: list[Line], scores: Floats) -> Integers:
    """For each line, the number of its group. Lines share a group unless their scripts plainly differ.

    A running hand holds regular and cursive forms, and a few such lines are no second script.
    """
    counts = np.array([len(line.members) for line in lines])
    means = np.array([scores[line.members].mean(axis=0) for line in lines])
    clear = (means > _CLEARLY) & (counts > 1)[:, None]
    support = counts @ clear
    accepted: list[int] = []

    def differ(one: int, other: int) -> bool:
        near = frozenset({SCRIPTS[one], SCRIPTS[other]}) in BLENDS
        enough = support[one] >= (np.clip(0.2 * counts.sum(), 8, 40) if near else 3)
        apart = all(
            np.average(means[clear[:, a], b], weights=counts[clear[:, a]]) < _HARDLY
            for a, b in ((one, other), (other, one))
        )
        between = counts[(means[:, [one, other]] > 0.25).all(axis=1)].sum()
        return bool(enough and apart and between < 0.5 * support[one])

    for script in np.argsort(-support, kind="stable").tolist():
        if support[script] and all(differ(script, other) for other in accepted):
            accepted.append(script)
    return np.asarray(means[:, accepted].argmax(axis=1)) if accepted else np.zeros(len(lines), int)


def section_numbers(lines: list[Line], groups: Integers) -> Integers:
    """For each line, its section: one for each passage, role, size and script, numbered in reading order."""
    return _numbered(zip(_blocks(lines).tolist(), groups.tolist(), strict=True))


def _numbered(keys: Iterable[Hashable]) -> Integers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
