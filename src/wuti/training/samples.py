"""A page with known boxes: made up, or real and model-labelled. Both networks learn from these."""

from dataclasses import dataclass, replace
from enum import IntEnum

from wuti.document.arrays import Boxes, Floats, Integers, Pixels
from wuti.document.scripts import SCRIPTS, Script
from wuti.document.transforms import turn, turned_boxes

NOT_CALLIGRAPHY = len(SCRIPTS)


def class_of(script: Script | None) -> int:
    return NOT_CALLIGRAPHY if script is None else SCRIPTS.index(script)


class Kind(IntEnum):
    MAIN = 0
    INSCRIPTION = 1
    STAMP = 2
    PRINT = 3
    UNSURE = 4  # The detector is neither praised nor blamed here.


@dataclass(frozen=True)
class Sample:
    picture: Pixels
    boxes: Boxes
    kinds: Integers
    sizes: Floats
    """For each box, the usual character size of the text that it belongs to."""
    classes: Integers

    def turned(self, turns: int) -> "Sample":
        height, width = self.picture.shape[:2]
        return replace(
            self, picture=turn(self.picture, 90 * turns), boxes=turned_boxes(self.boxes, turns, width, height)
        )
