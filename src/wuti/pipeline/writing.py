"""The main text of a page, as a sample of its writer's hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from wuti.arrays import Boxes, Pixels
from wuti.hands.tiles import ink_tiles
from wuti.images.ink import cut_patches
from wuti.layout.tilt import set_upright
from wuti.pipeline.page import PageReader
from wuti.results import PageResult

_MOST_CHARACTERS = 200


@dataclass(frozen=True)
class Writing:
    result: PageResult
    patches: list[Pixels] = field(repr=False)
    tiles: Pixels = field(repr=False)


def upright_patches(picture: Pixels, boxes: Boxes, rotation: int) -> list[Pixels]:
    """Copies, so that they do not keep the page in memory."""
    return [patch.copy() for patch in cut_patches(*set_upright(picture, boxes, rotation))]


def read_writing(
    reader: PageReader, picture: Pixels, source: str = "", page: int = 1, region: Sequence[int] | None = None
) -> Writing:
    """Inscriptions, and sections in another script, are often another's, and are left out."""
    result = reader.read_region(picture, source, page, region) if region else reader.read(picture, source, page)
    boxes = result.characters.boxes[result.deciding]
    chosen = np.linspace(0, len(boxes) - 1, min(len(boxes), _MOST_CHARACTERS)).astype(int)
    patches = upright_patches(picture, boxes, result.rotation)
    patches = [patches[index] for index in chosen]
    return Writing(result, patches, ink_tiles(patches))
