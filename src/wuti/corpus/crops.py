"""The main-text characters of a corpus's pages, cut out and described."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from wuti.batch import Failure, run_batch
from wuti.corpus.pages import CorpusPage
from wuti.document.arrays import Boxes, Flags, Floats, Integers, evenly
from wuti.document.errors import CorpusError
from wuti.document.methods import Method
from wuti.document.scripts import SCRIPTS
from wuti.io.ink import cut_patches
from wuti.io.sources import PageSource
from wuti.papers.descriptors.catalogue import DESCRIPTORS, describe
from wuti.pipeline import Pipeline

_MOST_FROM_PAGE = 60
_MOST_IN_SCRIPT = 2500


@dataclass(frozen=True)
class CropDataset:
    """Parallel arrays, with a row for each character. It has its page's labels."""

    pages: Integers
    """Indices into the pages that were cut."""
    works: Integers
    scripts: Integers
    accepted: Flags
    """A column for each script: the label, and the page's second script if it has one."""
    boxes: Boxes
    features: Mapping[Method, Floats]
    """The network's scores stand as its features."""

    def __len__(self) -> int:
        return len(self.pages)

    def __getitem__(self, rows: Integers | Flags) -> Self:
        features = {method: table[rows] for method, table in self.features.items()}
        return type(self)(
            self.pages[rows], self.works[rows], self.scripts[rows], self.accepted[rows], self.boxes[rows], features
        )

    def missing_scripts(self) -> list[str]:
        return [script for index, script in enumerate(SCRIPTS) if index not in self.scripts]

    def even_sample(self, rng: np.random.Generator) -> Self:
        """Equally many of each script, so that the priors are even. Large works count by the root of their size."""
        weights = np.bincount(self.works)[self.works] ** -0.5
        order = np.argsort(rng.exponential(size=len(self)) / weights)
        count = min(np.bincount(self.scripts).min() * 2, _MOST_IN_SCRIPT)
        rows = [np.resize(order[self.scripts[order] == script], count) for script in np.unique(self.scripts)]
        return self[np.concatenate(rows)]


def _cut(pipeline: Pipeline, source: PageSource) -> list[Floats]:
    characters = (page := pipeline.run(source)).result.characters
    main = np.flatnonzero(characters.main)
    main = main[evenly(len(main), _MOST_FROM_PAGE)]
    tables = describe(cut_patches(page.deskewed, page.deskewed_boxes[main]), *DESCRIPTORS.values())
    return [characters.boxes[main], characters.scores[main], *tables]


def cut_characters(pipeline: Pipeline, pages: Sequence[CorpusPage], report: Callable[[int, int], None]) -> CropDataset:
    """Up to 60 characters of each page, evenly spaced. No label has a say in which."""
    found = [[np.zeros((0, width), int) for width in (4, len(SCRIPTS), *(len(d.names) for d in DESCRIPTORS.values()))]]
    for source, outcome in run_batch(partial(_cut, pipeline), [page.source for page in pages]):
        if isinstance(outcome, Failure):
            raise CorpusError(f"{source.name}: {outcome.cause}")
        found.append(outcome)
        report(len(found) - 1, len(pages))
    boxes, *tables = map(np.concatenate, zip(*found, strict=True))
    owners = np.repeat(np.arange(len(pages)), [len(page_boxes) for page_boxes, *_ in found[1:]])
    accepted = np.array([[page.accepts(script) for script in SCRIPTS] for page in pages], bool)
    return CropDataset(
        pages=owners,
        works=np.unique([page.work for page in pages], return_inverse=True)[1][owners],
        scripts=np.array([SCRIPTS.index(page.script) for page in pages], int)[owners],
        accepted=accepted.reshape(-1, len(SCRIPTS))[owners],
        boxes=boxes,
        features=dict(zip((Method.NEURAL, *DESCRIPTORS), tables, strict=True)),
    )
