"""Ink masks for synthetic pages, freed of the ground that would give their source away."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from wuti.corpus.characters import CorpusCharacter
from wuti.document.arrays import Pixels
from wuti.document.errors import CorpusError
from wuti.document.scripts import SCRIPTS
from wuti.io.pixels import from_image, to_grey
from wuti.io.scaling import resize
from wuti.training.samples import NOT_CALLIGRAPHY, class_of

GLYPH_SIDE = 80
LATIN = NOT_CALLIGRAPHY + 1
"""The class of Latin words, which are set like glyphs."""
_KIND_WEIGHTS = {"font": 0.5, "dictionary": 0.8}


@dataclass(frozen=True)
class Glyph:
    mask: Pixels
    label: int
    source: str
    hand: str
    weight: float = 1.0


def tight(mask: Pixels) -> Pixels | None:
    """The mask cut to its ink, or None where it has none."""
    x, y, width, height = cv2.boundingRect((mask > 96).astype(np.uint8))
    return mask[y : y + height, x : x + width] if width else None


def ink_mask(picture: Image.Image) -> Pixels | None:
    """A soft mask of the character in a picture, or None where it cannot be told from its ground."""
    grey = to_grey(from_image(picture))
    # Bi-level characters are often cut so tightly that ink is their commoner tone. Only an all-dark rim is a ground.
    dark_on_light = picture.mode == "1" and (grey[[0, -1]].any() or grey[:, [0, -1]].any())
    mask = 255 - grey if dark_on_light else _lifted_from_ground(resize(grey, 96 / max(grey.shape)))
    if mask is None or (mask := tight(mask)) is None:
        return None
    return resize(mask, GLYPH_SIDE / max(mask.shape))


def _lifted_from_ground(grey: Pixels) -> Pixels | None:
    height, width = grey.shape
    middle = grey[height // 8 : height - height // 8, width // 8 : width - width // 8]
    ground = np.median(grey)
    low, high = np.percentile(middle, [2, 98])
    contrast = high - ground if high - ground > ground - low else low - ground
    if abs(contrast) < 35:
        return None
    strength = (grey - ground) / contrast
    count, parts, stats, middles = cv2.connectedComponentsWithStats((strength > 0.5).astype(np.uint8))
    # Bits of neighbours, rules and watermarks lie along the edges.
    inside = (np.abs(middles / [width, height] - 0.5) < 0.41).all(axis=1)
    framing = (stats[:, cv2.CC_STAT_WIDTH] == width) & (stats[:, cv2.CC_STAT_AREA] < 3 * width)
    kept = inside & ~framing & (stats[:, cv2.CC_STAT_AREA] > 8)
    kept[0] = False
    ink = kept[parts].astype(np.uint8)
    if count > 30 or not 0.03 < ink.mean() < 0.5:
        return None
    soft = np.clip((strength - 0.25) * 2, 0, 1) * cv2.dilate(ink, np.ones((3, 3), np.uint8))
    return np.asarray(soft * 255, np.uint8)


def corpus_glyphs(characters: Iterable[CorpusCharacter]) -> Iterator[Glyph]:
    for character in characters:
        if (mask := ink_mask(character.picture())) is not None:
            hand, weight = character.calligrapher or character.work, _KIND_WEIGHTS.get(character.kind, 1.0)
            yield Glyph(mask, class_of(character.script), character.source, hand, weight)


def save_glyphs(glyphs: Iterable[Glyph], file: Path) -> None:
    glyphs = list(glyphs)
    counts = Counter((glyph.label, glyph.source, glyph.hand) for glyph in glyphs)
    hands: dict[tuple[int, str, str], list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        # A hand with few characters would fill a page with repeats, so such hands are pooled.
        enough = counts[glyph.label, glyph.source, glyph.hand] >= 30
        hands[glyph.label, glyph.source, glyph.hand if enough else ""].append(glyph)
    ordered = [glyph for hand in hands.values() for glyph in hand]
    if missing := [script for script in SCRIPTS if all(label != class_of(script) for label, _, _ in hands)]:
        raise CorpusError(f"characters/ has no usable character in {' or '.join(missing)} script")
    # A source counts by the square root of its size, so that no one of them defines a script.
    sizes = Counter((glyph.label, glyph.source) for glyph in ordered)
    np.savez(
        file,
        pixels=np.concatenate([glyph.mask.ravel() for glyph in ordered]),
        shapes=[glyph.mask.shape for glyph in ordered],
        counts=[len(hand) for hand in hands.values()],
        labels=[label for label, _, _ in hands],
        weights=[len(hand) * hand[0].weight / sizes[key[:2]] ** 0.5 for key, hand in hands.items()],
    )


@dataclass(frozen=True)
class Hand:
    """Masks that look as if one person, or one typeface, had made them."""

    label: int
    masks: list[Pixels]

    def pick(self, rng: np.random.Generator) -> Pixels:
        return self.masks[rng.integers(len(self.masks))]


class GlyphBank:
    """The file of `save_glyphs`, ready to draw from."""

    def __init__(self, file: Path) -> None:
        with np.load(file) as stored:
            pixels, shapes, counts = stored["pixels"], stored["shapes"], stored["counts"]
            self._labels, self._weights = stored["labels"], stored["weights"]
        flat = np.split(pixels, np.cumsum(shapes.prod(axis=1))[:-1])
        masks = [mask.reshape(shape) for mask, shape in zip(flat, shapes, strict=True)]
        self._hands = [
            Hand(int(label), masks[end - count : end])
            for label, count, end in zip(self._labels, counts, np.cumsum(counts), strict=True)
        ]

    def hand(self, rng: np.random.Generator, label: int) -> Hand:
        weights = self._weights * (self._labels == label)
        if not weights.any():  # With no Chinese print at all, Latin print stands in.
            return self.hand(rng, LATIN)
        return self._hands[rng.choice(len(weights), p=weights / weights.sum())]
