"""The main text of a page, as a sample of its writer's hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from wuti.document.arrays import Pixels, evenly
from wuti.document.results import PageResult
from wuti.hands.tiles import ink_tiles
from wuti.io.ink import cut_patches
from wuti.pipeline import Pipeline
from wuti.stages.deskew import set_upright

_MOST_CHARACTERS = 200


@dataclass(frozen=True)
class Writing:
    result: PageResult
    patches: list[Pixels] = field(repr=False)
    """Copies, so that they do not keep the page in memory."""
    tiles: Pixels = field(repr=False)


def extract_writing(
    pipeline: Pipeline, picture: Pixels, source: str = "", page: int = 1, region: Sequence[int] | None = None
) -> Writing:
    """Inscriptions, and sections in another script, are often another's, and are left out."""
    result = pipeline.run_region(picture, source, page, region) if region else pipeline.run(picture, source, page)
    level, boxes = set_upright(picture, result.characters.boxes[result.deciding], result.rotation)
    patches = list(cut_patches(level, boxes[evenly(len(boxes), _MOST_CHARACTERS)]))
    return Writing(result, [patch.copy() for patch in patches], ink_tiles(patches))
