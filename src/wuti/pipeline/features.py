"""A descriptor's features for every character of a page, as rows of a table."""

import numpy as np

from wuti.descriptors.catalogue import Descriptor, describe
from wuti.images.ink import cut_patches, whole_patch
from wuti.images.pixels import to_grey
from wuti.images.sources import PageSource
from wuti.pipeline.page import PageReader
from wuti.results import Role

_LEADING = {"source": str, "page": int, "character": int, "role": str, "x0": int, "y0": int, "x1": int, "y1": int}


def feature_columns(descriptor: Descriptor) -> dict[str, type]:
    return _LEADING | dict.fromkeys(descriptor.names, float)


def feature_rows(
    descriptor: Descriptor, reader: PageReader | None, source: PageSource
) -> list[list[str | int | float]]:
    """In reading order. With no reader, the whole picture is one character."""
    grey = to_grey(picture := source.read())
    if reader:
        characters = reader.read(picture).characters
        boxes, roles = characters.boxes, [character.role for character in characters]
    else:
        boxes, roles = np.array([[0, 0, grey.shape[1], grey.shape[0]]]), [Role.MAIN]
    (features,) = describe(cut_patches(grey, boxes) if reader else [whole_patch(grey)], descriptor)
    name = source.name.encode(errors="backslashreplace").decode()
    rows = zip(roles, boxes.tolist(), (features.round(6) + 0.0).tolist(), strict=True)
    return [
        [name, source.page, number, role.value, *box, *values]
        for number, (role, box, values) in enumerate(rows, start=1)
    ]
