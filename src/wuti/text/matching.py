"""Finds a page's passages in a text by local alignment. `alignment` lays a whole transcription over its boxes."""

from typing import NamedTuple

import numpy as np

from wuti.document.arrays import Floats, Integers

CHANGED = 0.04
"""The share of a known text's characters that a page has otherwise: miscopied, worn away, or badly boxed."""
_GAP = 3.5
"""The cost, in nats, of a spare box or a missed character."""
_MOST_MISSED = 2


class Evidence(NamedTuple):
    """For each box, its likeliest characters, and how many times likelier than chance each makes the picture."""

    codes: Integers
    ratios: Floats
    rest: Floats
    """The ratio of any character that is not listed."""

    def part(self, start: int, stop: int) -> "Evidence":
        return Evidence(*(column[start:stop] for column in self))

    def scores(self, text: Integers) -> Floats:
        """A row for each box and a column for each place in the text, in nats."""
        characters, columns = np.unique(text, return_inverse=True)
        table = np.repeat(self.rest[:, None], len(characters), axis=1)
        places = np.minimum(characters.searchsorted(self.codes), len(characters) - 1)
        listed = (characters[places] == self.codes) & (self.ratios > self.rest[:, None])
        table[np.nonzero(listed)[0], places[listed]] = self.ratios[listed]
        return np.asarray(np.log(CHANGED + (1 - CHANGED) * table, dtype=np.float32)[:, columns])


class Alignment(NamedTuple):
    """Parallel arrays, a row for each box that is given a character."""

    boxes: Integers
    places: Integers
    gains: Floats
    """What each adds to the alignment's score, less the cost of the gap or jump before it."""


def align(scores: Floats, jump: float) -> Alignment:
    """The best local alignments (Smith and Waterman's), chained at a cost of `jump` each.

    So a page may show a text with parts left out, with columns out of order, or beside other writing.
    """
    count, width = scores.shape
    edge = _MOST_MISSED + 1
    best = np.full((count + 1, edge + width), -np.inf, np.float32)
    outside = np.zeros(count + 1, np.float32)
    for box in range(count):
        above, row = best[box], best[box + 1, edge:]
        np.maximum(above[edge - 1 : -1], outside[box] - jump, out=row)
        for missed in range(1, edge):
            np.maximum(row, above[edge - 1 - missed : -1 - missed] - missed * _GAP, out=row)
        row += scores[box]
        np.maximum(row, above[edge:] - _GAP, out=row)
        outside[box + 1] = max(outside[box], row.max())
    return _trace(scores, best, outside, jump)


def _trace(scores: Floats, best: Floats, outside: Floats, jump: float) -> Alignment:
    edge, rows = _MOST_MISSED + 1, []
    box, column = len(scores), None
    while box:
        if column is None and outside[box] > outside[box - 1]:
            column = int(best[box].argmax())
        box -= 1
        if column is not None:
            ways = [(best[box, column - 1 - missed] - missed * _GAP, column - 1 - missed) for missed in range(edge)]
            value, origin = max([*ways, (outside[box] - jump, None)], key=lambda way: way[0])
            if value + scores[box, column - edge] >= best[box, column] - _GAP:
                rows.append((box, column - edge, best[box + 1, column]))
                column = origin
    boxes, places, totals = np.array(rows[::-1]).reshape(-1, 3).T
    return Alignment(boxes.astype(int), places.astype(int), np.diff(totals, prepend=0))
