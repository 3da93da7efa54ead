"""What a segmenter finds on a page, before it is put in order."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from wuti.document.arrays import Boxes, Flags, Floats, Integers, Pixels
from wuti.document.boxes import centres, extents
from wuti.document.neighbours import Lean, leans

FILLING = 0.28
"""A character that covers this share of a picture has been cut out alone."""


@dataclass(frozen=True)
class Detections:
    boxes: Boxes
    certainty: Floats
    """From 0 to 1: that each box holds one character."""
    sizes: Floats
    """The usual character size of the text that each belongs to. Steadier than a box's own size."""
    aside: Floats
    """From 0 to 1: that each belongs to an inscription, judged by what surrounds it."""
    stamps: Boxes

    @classmethod
    def given(cls, boxes: Boxes) -> "Detections":
        """Boxes that are known to be characters of the main text."""
        return cls(boxes, np.ones(len(boxes)), extents(boxes).max(axis=1), np.zeros(len(boxes)), stamps=boxes[:0])

    @cached_property
    def leans(self) -> tuple[Lean, Lean]:
        return leans(centres(self.boxes), self.sizes)

    def only(self, chosen: Flags | Integers) -> "Detections":
        return replace(
            self,
            boxes=self.boxes[chosen],
            certainty=self.certainty[chosen],
            sizes=self.sizes[chosen],
            aside=self.aside[chosen],
        )


class Segmenter(Protocol):
    def __call__(self, picture: Pixels) -> Detections: ...
