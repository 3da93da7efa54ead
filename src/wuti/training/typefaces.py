"""Print, rendered from fonts: what the networks learn to pass over."""

import string
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from wuti.document.arrays import Pixels
from wuti.document.errors import TrainingError
from wuti.training.glyphs import GLYPH_SIDE, LATIN, Glyph, tight
from wuti.training.samples import NOT_CALLIGRAPHY

_WORDS = 80
_CHARACTERS = 400
_ALPHABETS = (string.ascii_lowercase, string.ascii_lowercase, string.ascii_uppercase, string.digits + ".-:/")


def print_glyphs(folder: Path | None, rng: np.random.Generator) -> Iterator[Glyph]:
    """Latin words from Pillow's own font and each font in the folder, and Han characters where it has them."""
    for name, font in _fonts(folder):
        for _ in range(_WORDS):
            word = "".join(rng.choice(list(rng.choice(_ALPHABETS)), rng.integers(1, 9)))
            if (mask := _rendered(font, word.title() if rng.random() < 0.3 else word)) is not None:
                yield Glyph(mask, LATIN, name, name)
        placeholder = _rendered(font, "\U0010fffd")
        for row, cell in rng.integers((0xB0, 0xA1), (0xD7, 0xFF), (_CHARACTERS, 2)).tolist():
            # These rows of GB 2312 are the commonest characters.
            mask = _rendered(font, bytes([row, cell]).decode("gb2312"))
            if mask is not None and (placeholder is None or not np.array_equal(mask, placeholder)):
                yield Glyph(mask, NOT_CALLIGRAPHY, name, name, weight=0.5)


def _fonts(folder: Path | None) -> Iterator[tuple[str, ImageFont.FreeTypeFont | ImageFont.ImageFont]]:
    yield "default", ImageFont.load_default(GLYPH_SIDE)
    for file in sorted(folder.rglob("[!.]*")) if folder else []:
        if file.suffix.lower() in {".ttf", ".otf", ".ttc"}:
            try:
                yield file.name, ImageFont.truetype(file, GLYPH_SIDE)
            except OSError as error:
                raise TrainingError(f"{file}: not a readable font") from error


def _rendered(font: ImageFont.FreeTypeFont | ImageFont.ImageFont, text: str) -> Pixels | None:
    canvas = Image.new("L", (GLYPH_SIDE * (len(text) + 1), 2 * GLYPH_SIDE))
    ImageDraw.Draw(canvas).text((GLYPH_SIDE // 2, 0), text, fill=255, font=font)
    return tight(np.asarray(canvas))
