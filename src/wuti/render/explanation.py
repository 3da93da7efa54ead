"""Why a page looks like its script, in words and in a picture."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from PIL import Image

from wuti.document.arrays import Flags
from wuti.document.page import PageRecord
from wuti.io.ink import character_mask, cut_patches
from wuti.papers.descriptors.skeleton import ROW, skeleton_of
from wuti.papers.descriptors.strokes import stroke_features
from wuti.papers.descriptors.structure import on_grid
from wuti.papers.descriptors.tracing import is_vertical, trace
from wuti.papers.traits import Norms, Trait, page_traits
from wuti.render.strokes import SHOWN, Scale, TracedCharacter, draw_explanation
from wuti.render.wording import EXPLANATION_NOTE, headline

_MOST_MEASURED = 100


@dataclass(frozen=True)
class Explanation:
    traits: tuple[Trait, ...]
    title: str = field(repr=False)
    masks: tuple[Flags, ...] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {"note": EXPLANATION_NOTE, "traits": [asdict(trait) for trait in self.traits]}

    def draw(self) -> Image.Image:
        scales = [
            Scale("but: " * (not trait.supports) + trait.words, trait.value, trait.typical) for trait in self.traits
        ]
        return draw_explanation(self.title, [_traced(mask) for mask in self.masks], scales, EXPLANATION_NOTE)

    def _repr_png_(self) -> bytes | None:
        return self.draw()._repr_png_()


def explain(page: PageRecord, norms: Norms) -> Explanation:
    result = page.result
    assert result.script
    boxes = page.deskewed_boxes[result.deciding]
    masks = [character_mask(patch) for patch in cut_patches(page.deskewed, boxes[:: -(-len(boxes) // _MOST_MEASURED)])]
    traits = norms.notable(page_traits(stroke_features(masks)), result.script)
    return Explanation(tuple(traits), headline(result), tuple(masks[:: max(1, len(masks) // SHOWN)][:SHOWN]))


def _traced(mask: Flags) -> TracedCharacter:
    grid = on_grid([mask])[0]
    strokes = [
        (np.stack(np.divmod(stroke, ROW)[::-1], axis=1) - 1, is_vertical(stroke)) for stroke in trace(skeleton_of(grid))
    ]
    return TracedCharacter(grid, strokes)
