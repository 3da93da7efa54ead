"""What the recogniser learns from: labelled glyphs, and the unlabelled characters of real pages."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from wuti.batch import Failure, run_batch
from wuti.corpus.characters import CorpusCharacter
from wuti.corpus.pages import CorpusPage
from wuti.document.arrays import Flags, Integers, Pixels
from wuti.document.errors import CorpusError, TrainingError
from wuti.document.scripts import SCRIPTS, Script
from wuti.io.pixels import from_image, to_grey
from wuti.io.sources import PageSource
from wuti.pipeline import Pipeline
from wuti.stages.recognize.crops import SIDE, cut_crops
from wuti.training.glyphs import ink_mask, tight

_FONT_SIZE, _MOST_FROM_PAGE = 72, 400


class Glyph(NamedTuple):
    mask: Pixels
    script: Script
    character: str
    source: str
    from_font: bool


class Glyphs(NamedTuple):
    """Parallel arrays. A crop is an ink mask."""

    crops: Pixels
    scripts: Integers
    codes: Integers
    sources: Integers
    from_font: Flags


class PageCrops(NamedTuple):
    """Parallel arrays of the main text of pages, in reading order."""

    crops: Pixels
    scripts: Integers
    pages: Integers
    works: Integers


def corpus_glyphs(characters: Iterable[CorpusCharacter]) -> Iterator[Glyph]:
    for character in characters:
        if character.script and len(character.character) == 1:
            picture = character.picture()
            is_mask = picture.mode != "1" and picture.getcolors(4)
            if (mask := tight(255 - to_grey(from_image(picture))) if is_mask else ink_mask(picture)) is not None:
                from_font = character.kind == "font"
                source = f"{character.source}/{character.work if from_font else character.kind}"
                yield Glyph(mask, character.script, character.character, source, from_font)


def font_glyphs(folder: Path | None, characters: str) -> Iterator[Glyph]:
    """The characters in each brush font. The fonts lie in a subfolder for each script."""
    for script in SCRIPTS:
        for file in sorted((folder / script).glob("[!.]*")) if folder else []:
            try:
                font = ImageFont.truetype(file, _FONT_SIZE)
            except OSError as error:
                raise TrainingError(f"{file}: not a readable font") from error
            placeholder = _rendered(font, "\U0010fffd")
            for character in characters:
                mask = _rendered(font, character)
                if mask is not None and (placeholder is None or not np.array_equal(mask, placeholder)):
                    yield Glyph(mask, script, character, file.name, from_font=True)


def _rendered(font: ImageFont.FreeTypeFont, text: str) -> Pixels | None:
    canvas = Image.new("L", (2 * _FONT_SIZE, 2 * _FONT_SIZE))
    ImageDraw.Draw(canvas).text((_FONT_SIZE // 2, 0), text, fill=255, font=font)
    return tight(np.asarray(canvas))


def gather(glyphs: Iterable[Glyph]) -> Glyphs:
    rows, sources = [], dict[str, int]()
    for mask, script, character, source, from_font in glyphs:
        side = max(mask.shape)
        box = np.array([[side, side, side + mask.shape[1], side + mask.shape[0]]])
        crop = cut_crops(cv2.copyMakeBorder(mask, side, side, side, side, cv2.BORDER_CONSTANT), box)[0]
        rows.append((crop, SCRIPTS.index(script), ord(character), sources.setdefault(source, len(sources)), from_font))
    if not rows:
        raise CorpusError("the recogniser needs characters that have a `character` label, or --brush-fonts")
    return Glyphs(*map(np.array, zip(*rows, strict=True)))


def _cut(pipeline: Pipeline, source: PageSource) -> Pixels:
    page = pipeline.run(source)
    return cut_crops(page.deskewed, page.deskewed_boxes[np.flatnonzero(page.result.characters.main)[:_MOST_FROM_PAGE]])


def cut_pages(pipeline: Pipeline, pages: Sequence[CorpusPage]) -> PageCrops:
    pages, crops = [page for page in pages if page.script], [np.zeros((0, SIDE, SIDE), np.uint8)]
    for source, outcome in run_batch(partial(_cut, pipeline), [page.source for page in pages]):
        if isinstance(outcome, Failure):
            raise CorpusError(f"{source.name}: {outcome.cause}")
        crops.append(outcome)
    owners = np.repeat(np.arange(len(pages)), [len(part) for part in crops[1:]])
    scripts = np.array([SCRIPTS.index(page.script) for page in pages], int)
    works = np.unique([page.work for page in pages], return_inverse=True)[1]
    return PageCrops(np.concatenate(crops), scripts[owners], owners, works[owners])
