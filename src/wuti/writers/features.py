"""A descriptor's features for every character of a page, as rows of a table."""

import numpy as np

from wuti.document.results import Role
from wuti.io.ink import cut_patches, whole_patch
from wuti.io.pixels import to_grey
from wuti.io.sources import PageSource
from wuti.papers.descriptors.catalogue import Descriptor, describe
from wuti.pipeline import Pipeline

_LEADING = {"source": str, "page": int, "character": int, "role": str, "x0": int, "y0": int, "x1": int, "y1": int}


def feature_columns(descriptor: Descriptor) -> dict[str, type]:
    return _LEADING | dict.fromkeys(descriptor.names, float)


def feature_rows(
    descriptor: Descriptor, pipeline: Pipeline | None, source: PageSource
) -> list[list[str | int | float]]:
    """In reading order. With no pipeline, the whole picture is one character."""
    if pipeline:
        characters = (page := pipeline.run(source)).result.characters
        boxes, roles = characters.boxes, [character.role for character in characters]
        patches = cut_patches(page.deskewed, page.deskewed_boxes)
    else:
        grey = to_grey(source.decode())
        boxes, roles = np.array([[0, 0, grey.shape[1], grey.shape[0]]]), [Role.MAIN]
        patches = iter([whole_patch(grey)])
    (features,) = describe(patches, descriptor)
    name = source.name.encode(errors="backslashreplace").decode()
    rows = zip(roles, boxes.tolist(), (features.round(6) + 0.0).tolist(), strict=True)
    return [
        [name, source.page, number, role.value, *box, *values]
        for number, (role, box, values) in enumerate(rows, start=1)
    ]
