"""The descriptors by name, and the one road from grey pictures to their features."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from wuti.document.arrays import Flags, Floats, Pixels
from wuti.document.methods import Method
from wuti.io.ink import character_mask
from wuti.papers.descriptors import strokes, structure

_BATCH = 512


@dataclass(frozen=True)
class Descriptor:
    names: tuple[str, ...]
    of_masks: Callable[[Sequence[Flags]], Floats]


DESCRIPTORS = {
    Method.STROKES: Descriptor(strokes.NAMES, strokes.stroke_features),
    Method.STRUCTURE: Descriptor(structure.NAMES, structure.structure_features),
}
ZONING = Descriptor(tuple(f"zone_{row}_{column}" for row in range(4) for column in range(4)), structure.zoning_features)


def describe(patches: Iterable[Pixels], *descriptors: Descriptor) -> list[Floats]:
    """For each descriptor, a row of features for each grey picture of a character."""
    masks = map(character_mask, patches)
    tables = [[np.zeros((0, len(descriptor.names)))] for descriptor in descriptors]
    while batch := list(islice(masks, _BATCH)):
        for table, descriptor in zip(tables, descriptors, strict=True):
            table.append(descriptor.of_masks(batch))
    return [np.vstack(table) for table in tables]
