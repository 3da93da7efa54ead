"""A page's characters and lines while the stages work on them."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from wuti.document.arrays import Boxes, Flags, Floats, Integers

FILLING = 0.28
"""A character that covers this share of a picture has been cut out alone."""


def _unfilled() -> Floats:
    return np.zeros(0)


@dataclass(frozen=True)
class Line:
    members: Integers
    """Indices of its characters, in reading order."""
    size: float
    main: bool
    panel: int
    passage: int = 0
    """Within its panel, counts the wide gaps before it, such as those between the parts of a handscroll."""


@dataclass(frozen=True, eq=False)
class Detections:
    """Parallel arrays, with a row for each character. An array is empty until its stage has filled it.

    Indexing takes rows of them all: leave a row out to drop a character, and repeat one to split it or add another.
    """

    boxes: Boxes
    """On the upright page."""
    certainty: Floats
    """From 0 to 1: that each box holds one character."""
    sizes: Floats
    """The usual character size of the text that each belongs to. Steadier than a box's own size."""
    inscription: Floats
    """From 0 to 1: that each belongs to an inscription, by what surrounds it."""
    scores: Floats = field(default_factory=_unfilled)
    """A column for each script."""
    calligraphy: Floats = field(default_factory=_unfilled)
    """From 0 to 1: that each is calligraphy at all."""
    line: Integers = field(default_factory=_unfilled)
    """The number of each one's line. Once this is filled, the rows are in reading order."""
    line_size: Floats = field(default_factory=_unfilled)
    main: Flags = field(default_factory=_unfilled)
    panel: Integers = field(default_factory=_unfilled)
    passage: Integers = field(default_factory=_unfilled)
    readings: Integers = field(default_factory=_unfilled)
    probabilities: Floats = field(default_factory=_unfilled)
    """These two are as in `Characters`."""
    candidates: Integers = field(default_factory=_unfilled)
    ratios: Floats = field(default_factory=_unfilled)
    rest: Floats = field(default_factory=_unfilled)
    """These three are the picture's own `Evidence`, which a collection keeps to align transcriptions by."""

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, rows: Flags | Integers) -> Self:
        return type(self)(*(array[rows] if len(array) else array for array in vars(self).values()))

    @property
    def lines(self) -> list[Line]:
        firsts = np.flatnonzero(np.diff(self.line, prepend=-1))
        facts = (array[firsts].tolist() for array in (self.line_size, self.main, self.panel, self.passage))
        return list(map(Line, np.split(np.arange(len(self)), firsts[1:]), *facts))
