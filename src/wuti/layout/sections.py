"""Sorts a page's lines by script and size."""

import numpy as np

from wuti.arrays import Floats, Integers, groups_by_gaps, members_of
from wuti.layout.lines import Line
from wuti.scripts import BLENDS, SCRIPTS

_CLEARLY, _HARDLY = 0.7, 0.12
_OTHER_SIZE = np.log(1.8)


def line_groups(lines: list[Line], scores: Floats) -> Integers:
    """For each line, the number of the group that it is judged with. A title or a colophon stands by itself."""
    kinds = 2 * groups_by_gaps(np.log([line.size for line in lines]), _OTHER_SIZE) + [line.main for line in lines]
    groups = np.zeros(len(lines), int)
    for peers in members_of(kinds):
        groups[peers] = groups.max() + 1 + script_groups([lines[index] for index in peers], scores)
    return groups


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
    """For each line, its section: one for each panel, role, script and size, numbered in reading order."""
    sizes = groups_by_gaps(np.log([line.size for line in lines]), 0.25)
    numbers: dict[tuple[int, bool, int, int], int] = {}
    keys = [(line.panel, line.main, group, size) for line, group, size in zip(lines, groups, sizes, strict=True)]
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
