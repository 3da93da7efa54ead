"""Gathers from a corpus the characters that the experiments run on."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from wuti.corpus.characters import CorpusCharacter, load_characters
from wuti.corpus.crops import CropDataset, cut_characters
from wuti.corpus.labels import Split
from wuti.corpus.pages import CorpusPage, load_corpus
from wuti.corpus.provenance import seen_works
from wuti.document.arrays import Floats, Integers, Pixels, members_of
from wuti.document.errors import CorpusError
from wuti.document.methods import Method
from wuti.document.scripts import SCRIPTS, Script
from wuti.io.ink import whole_patch
from wuti.io.pixels import from_image, to_grey
from wuti.papers.descriptors.catalogue import DESCRIPTORS, ZONING, describe
from wuti.pipeline import Pipeline

Report = Callable[[str, int, int], None]
LARGEST_WORK = 160
"""Characters kept of one work: as many as the stroke paper's largest has."""


@dataclass(frozen=True)
class Scale:
    works_in_script: int | None
    labelled_characters: int
    repeats: int


FULL, QUICK = Scale(None, 50_000, 20), Scale(40, 5_000, 5)


@dataclass(frozen=True)
class Labelled:
    """Characters from `characters/` whose text, and work or hand, are known, as parallel arrays."""

    characters: Integers
    hands: Integers
    scripts: Integers
    style: Floats
    zoning: Floats


@dataclass(frozen=True)
class Material:
    pipeline: Pipeline
    scale: Scale
    seed: int
    pages: Sequence[CorpusPage]
    dataset: CropDataset
    """From `pages`, which are of the training split."""
    unseen_pages: Sequence[CorpusPage]
    unseen: CropDataset
    """From `unseen_pages`: the dev works that the network has not seen."""
    seen_dev_works: int
    labelled: Labelled | None
    fonts: Sequence[CorpusCharacter]

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @property
    def population(self) -> str:
        return (
            f"{len(self.dataset):,} main-text characters cut by the detector from the training pages of "
            f"{len(set(self.dataset.works)):,} works, each with its page's label"
        )


def gather(corpus: Path, model: Path | None, scale: Scale, seed: int, report: Report) -> Material:
    rng, written = np.random.default_rng(seed), _in_main_script(load_corpus(corpus))
    training, dev = ([page for page in written if page.split == split] for split in Split)
    pages = _some_works(training, scale, rng)
    _require_works(corpus, {page.work: page.script for page in pages}.values(), "works")
    has_characters = any((corpus / "characters").glob("*.parquet"))
    characters = [c for c in load_characters(corpus) if c.script and c.character] if has_characters else []
    pipeline = Pipeline.from_folder(model)
    dataset = _capped(cut_characters(pipeline, pages, partial(report, "training pages")), rng)
    sizeable = [SCRIPTS[dataset.scripts[work[0]]] for work in members_of(dataset.works) if len(work) >= 3]
    _require_works(corpus, sizeable, "works of three characters or more")
    seen = seen_works(dev, model, also=training)
    unseen_pages = [page for page in dev if page.work not in seen]
    unseen = cut_characters(pipeline, unseen_pages, partial(report, "dev pages"))
    attributed = [character for character in characters if character.work or character.calligrapher]
    sample = [attributed[index] for index in rng.permutation(len(attributed))[: scale.labelled_characters]]
    fonts, labelled = [character for character in characters if character.kind == "font"], _labelled(sample, report)
    return Material(pipeline, scale, seed, pages, dataset, unseen_pages, unseen, len(seen), labelled, fonts)


def _in_main_script(pages: list[CorpusPage]) -> list[CorpusPage]:
    """The stroke paper's votes assume one script a work, so each keeps the pages in its commonest."""
    counts = Counter((page.work, page.script) for page in pages if page.script)
    main = dict(pair for pair, _ in reversed(counts.most_common()))
    return [page for page in pages if page.script and page.script == main[page.work]]


def _require_works(corpus: Path, scripts: Iterable[Script | None], what: str) -> None:
    works = Counter(scripts)
    if short := [f"{script} has {works[script] or 'none'}" for script in SCRIPTS if works[script] < 2]:
        raise CorpusError(f"{corpus}: a split by work needs two training {what} in each script; {', '.join(short)}")


def _some_works(pages: list[CorpusPage], scale: Scale, rng: np.random.Generator) -> list[CorpusPage]:
    if scale.works_in_script is None:
        return pages
    one_each = list({pages[index].work: pages[index] for index in rng.permutation(len(pages))}.values())
    by_script = ([page for page in one_each if page.script == script] for script in SCRIPTS)
    return [page for own in by_script for page in own[: scale.works_in_script]]


def _capped(dataset: CropDataset, rng: np.random.Generator) -> CropDataset:
    kept = [rng.permutation(members)[:LARGEST_WORK] for members in members_of(dataset.works)]
    return dataset[np.sort(np.concatenate(kept))] if len(dataset) else dataset


def patch_of(character: CorpusCharacter) -> Pixels:
    return whole_patch(to_grey(from_image(character.picture())))


def _labelled(characters: list[CorpusCharacter], report: Report) -> Labelled | None:
    if len(characters) < 2:
        return None

    def patches() -> Iterator[Pixels]:
        for done, character in enumerate(characters, start=1):
            yield patch_of(character)
            report("labelled characters", done, len(characters))

    hands = [character.hand for character in characters]
    return Labelled(
        np.array([character.character for character in characters]),
        np.array(hands),
        np.array([SCRIPTS.index(character.script) for character in characters]),
        *describe(patches(), DESCRIPTORS[Method.STROKES], ZONING),
    )
