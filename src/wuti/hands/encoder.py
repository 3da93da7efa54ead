"""From a page to the embedding of its main text, as a sample of its writer's hand."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wuti.batch import Failure, run_batch
from wuti.document.arrays import Pixels, evenly
from wuti.document.errors import ImageError
from wuti.document.page import PageRecord
from wuti.document.results import PageResult
from wuti.hands.model import Hand, HandModel, load_hands
from wuti.hands.tiles import ink_tiles
from wuti.io.ink import cut_patches
from wuti.io.sources import Input, PageSource, pages_of
from wuti.pipeline import Pipeline

ModelName = str | os.PathLike[str] | None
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


@dataclass(frozen=True)
class HandEncoder:
    pipeline: Pipeline
    model: HandModel

    @classmethod
    def from_folder(cls, folder: ModelName) -> "HandEncoder":
        return cls(Pipeline.from_folder(folder), load_hands(None if folder is None else Path(folder)))

    def encode(self, source: PageSource, region: Sequence[int] | None = None) -> tuple[Writing, Hand]:
        writing = extract_writing(self.pipeline.run(source, region))
        if not len(writing.tiles):
            raise ImageError("no calligraphy was found")
        return writing, Hand.of(self.model.embed(writing.tiles), writing.result.script)

    def hands(
        self, source: Input | Iterable[Input], workers: int | None
    ) -> Iterator[tuple[PageSource, Hand | Failure]]:
        return run_batch(self._hand, pages_of(source), workers)

    def _hand(self, source: PageSource) -> Hand:
        return self.encode(source)[1]
