"""The main text of a page, as a sample of its writer's hand."""

from dataclasses import dataclass, field

from wuti.document.arrays import Pixels, evenly
from wuti.document.page import PageRecord
from wuti.document.results import PageResult
from wuti.hands.tiles import ink_tiles
from wuti.io.ink import cut_patches

_MOST_CHARACTERS = 200


@dataclass(frozen=True)
class Writing:
    result: PageResult
    patches: list[Pixels] = field(repr=False)
    """Copies, so that they do not keep the page in memory."""
    tiles: Pixels = field(repr=False)


def extract_writing(page: PageRecord) -> Writing:
    """Inscriptions, and sections in another script, are often another's, and are left out."""
    boxes = page.deskewed_boxes[page.result.deciding]
    patches = list(cut_patches(page.deskewed, boxes[evenly(len(boxes), _MOST_CHARACTERS)]))
    return Writing(page.result, [patch.copy() for patch in patches], ink_tiles(patches))
