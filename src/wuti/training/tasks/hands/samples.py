"""A corpus as samples of writing, parted three ways before anything is learnt."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import numpy as np

from wuti.batch import Failure, run_batch
from wuti.corpus.characters import CorpusCharacter
from wuti.corpus.pages import CorpusPage
from wuti.document.arrays import Pixels
from wuti.document.errors import CorpusError
from wuti.hands.encoder import extract_writing
from wuti.hands.tiles import ink_tiles
from wuti.io.ink import whole_patch
from wuti.io.pixels import from_image, to_grey
from wuti.io.sources import PageSource
from wuti.pipeline import Pipeline

_FEWEST_IN_SET, _MOST_IN_SET = 12, 900


class Part(StrEnum):
    TRAINING = "training"
    CALIBRATION = "calibration"
    EVALUATION = "evaluation"


@dataclass(frozen=True)
class Sample:
    """A page's main text, or a set of single characters from one hand and source."""

    work: str
    """Empty for a set gathered from many works."""
    calligrapher: str
    script: str
    source: str
    """Empty for a page."""
    kind: str
    tiles: Pixels = field(repr=False)

    @property
    def piece(self) -> str:
        """The same for all samples of one work."""
        return piece_of(self)

    @property
    def title(self) -> str:
        manner = " in this manner" if self.kind == "style-of" else ""
        return self.work or f"{self.script} characters{manner}, from {self.source}"

    @property
    def hand(self) -> str:
        return f"{self.calligrapher or self.work}/{self.script}"


def piece_of(it: Sample | CorpusCharacter) -> str:
    return it.work or f"{it.calligrapher}/{it.script}/{it.source}"


def page_samples(
    pipeline: Pipeline,
    pages: Sequence[CorpusPage],
    report: Callable[[int], None],
    alter: Callable[[Pixels], Pixels] | None = None,
) -> list[Sample]:
    """One for each page with a script, even if no character is found on it."""

    def cut(source: PageSource) -> Pixels:
        return extract_writing(pipeline.run(PageSource(source.name, alter(source.decode())) if alter else source)).tiles

    written, samples = [page for page in pages if page.script], []
    for page, (source, tiles) in zip(written, run_batch(cut, [page.source for page in written]), strict=True):
        if isinstance(tiles, Failure):
            raise CorpusError(f"{source.name}: {tiles.cause}")
        samples.append(Sample(page.work, page.calligrapher, str(page.script), "", "page", tiles))
        report(len(samples))
    return samples


def character_samples(characters: Iterable[CorpusCharacter]) -> Iterator[Sample]:
    sets = defaultdict(list)
    for it in characters:
        if it.script and it.kind != "dictionary" and (it.calligrapher or it.work):
            sets[it.work, it.calligrapher, str(it.script), it.source, it.kind].append(it)
    for names, members in sets.items():
        if len(members) >= _FEWEST_IN_SET:
            chosen = members[:: -(-len(members) // _MOST_IN_SET)]
            yield Sample(*names, ink_tiles(whole_patch(to_grey(from_image(it.picture()))) for it in chosen))


def parts(samples: Sequence[Sample], seed: int) -> list[Part]:
    """Of the training split, whole works and whole hands are kept for evaluation, and others for calibration."""

    def share_out(names: set[str], evaluation: float, calibration: float) -> dict[str, Part]:
        order = sorted(names, key=lambda name: hashlib.sha256(f"hands {seed} {name}".encode()).digest())
        first, second = round(evaluation * len(order)), round((evaluation + calibration) * len(order))
        return dict.fromkeys(order[:first], Part.EVALUATION) | dict.fromkeys(order[first:second], Part.CALIBRATION)

    pages = [sample for sample in samples if not sample.source]
    named = {page.work for page in pages if page.calligrapher}
    works = share_out(named, 1 / 3, 1 / 5) | share_out({page.work for page in pages} - named, 0, 0.15)
    only_in_sets = {sample.calligrapher for sample in samples} - {page.calligrapher for page in pages} - {""}
    hands = share_out(only_in_sets, 0.15, 0.15)
    return [works.get(sample.work) or hands.get(sample.calligrapher) or Part.TRAINING for sample in samples]


def save_samples(samples: Sequence[Sample], file: Path) -> None:
    names = [(it.work, it.calligrapher, it.script, it.source, it.kind) for it in samples]
    tiles = np.packbits(np.concatenate([sample.tiles for sample in samples]), axis=-1)
    np.savez(file, names=names, counts=[len(sample.tiles) for sample in samples], tiles=tiles)


def load_samples(file: Path) -> list[Sample]:
    with np.load(file) as stored:
        tiles = np.split(255 * np.unpackbits(stored["tiles"], axis=-1), np.cumsum(stored["counts"])[:-1])
        return [Sample(*names, its) for names, its in zip(stored["names"].tolist(), tiles, strict=True)]  # type: ignore[call-arg]
