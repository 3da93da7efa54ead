"""The record that passes from stage to stage."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from wuti.document.arrays import Boxes, Pixels
from wuti.document.detections import Detections
from wuti.document.direction import Direction
from wuti.document.errors import ImageError
from wuti.document.results import PageResult, Status
from wuti.document.transforms import Deskewing, turn, turned_boxes


@dataclass(frozen=True, eq=False, kw_only=True)
class PageRecord:
    """A page's pixels, and all that is known of it so far."""

    picture: Pixels
    """As it was given. The boxes of `result` are on this."""
    region: Sequence[int] | None
    rotation: int
    upright: Pixels
    """The picture, or its `region`, turned clockwise by `rotation`. The boxes of `characters` are on this."""
    deskewed: Pixels
    """The upright picture without its tilt, from which every crop is cut. It may be grey."""
    deskewing: Deskewing = field(default_factory=Deskewing)
    characters: Detections = field(default_factory=lambda: Detections(np.zeros((0, 4)), *np.zeros((3, 0))))
    stamps: Boxes = field(default_factory=lambda: np.zeros((0, 4)))
    suggested_rotation: int = 0
    """Where the writing plainly lies on its side or head, the rotation to start again with."""
    clarity: float = 0.6
    """How plainly the characters have an upright. What is no calligraphy points nowhere, and gets about a quarter."""
    direction: Direction = Direction.AUTO
    result: PageResult

    @classmethod
    def of(
        cls, picture: Pixels, source: str = "", page: int = 1, rotation: int = 0, region: Sequence[int] | None = None
    ) -> Self:
        """A page on which nothing has been found yet."""
        part = np.ascontiguousarray(picture[region[1] : region[3], region[0] : region[2]]) if region else picture
        if not part.size:
            raise ImageError("the region holds none of the page")
        upright, (height, width) = turn(part, rotation), picture.shape[:2]
        blank = PageResult(source=source, page=page, status=Status.NO_CALLIGRAPHY, width=width, height=height)
        return cls(picture=picture, region=region, rotation=rotation, upright=upright, deskewed=upright, result=blank)

    @property
    def deskewed_boxes(self) -> Boxes:
        """The characters on the deskewed picture. `deskewing.undo` takes boxes from there back to `characters`."""
        return self.deskewing.apply(self.characters.boxes)

    def on_picture(self, boxes: Boxes) -> Boxes:
        """From the upright page to the picture as it was given."""
        moved = turned_boxes(boxes, -self.rotation // 90, self.upright.shape[1], self.upright.shape[0])
        return moved + np.tile(self.region[:2], 2) if self.region else moved
