"""`wuti.compare`: whether two samples are in one hand, and where they differ."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

import cv2
import numpy as np
from PIL import Image

from wuti.batch import Failure, attempt
from wuti.document.arrays import Floats, Pixels
from wuti.document.errors import ImageError
from wuti.document.scripts import BLENDS
from wuti.hands.encoder import HandEncoder, ModelName, Writing
from wuti.hands.model import FEWEST_CHARACTERS, Hand, HandCalibration, as_reported, similarities, unit
from wuti.io.sources import Input, pages_of
from wuti.papers.descriptors.strokes import NAMES, stroke_features
from wuti.render.overlay import draw_comparison
from wuti.render.wording import percent

NOTE = "A screening aid: it cannot authenticate. A good copy or forgery may pass as the same hand."
_UNLIKELY = 0.1
_PLAIN_SHARE = 0.15
_LIKE_SHAPES, _MOST_PAIRS = 0.55, 8


class Sameness(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Verification:
    same_hand: float
    verdict: Sameness
    similarity: float
    reason: str | None
    """Why there is no verdict, where the probability alone does not say."""


def verify(first: Hand, second: Hand, calibration: HandCalibration) -> Verification:
    similarity = similarities([first], [second])[0, 0]
    chance = float(calibration.same_hand(similarity, np.array(first.count), np.array(second.count)))
    scripts, reason = frozenset({first.script, second.script}), None
    if len(scripts) > 1 and scripts not in BLENDS and chance < 0.5:
        chance, reason = 0.5, "they are in different scripts, in which one hand need not look like itself"
    elif min(first.count, second.count) < FEWEST_CHARACTERS:
        reason = f"a verdict needs at least {FEWEST_CHARACTERS} characters on each side"
    verdict = Sameness.UNDECIDED
    if not reason and chance >= calibration.sure:
        verdict = Sameness.SAME
    elif not reason and chance <= _UNLIKELY and len(scripts) == 1:
        verdict = Sameness.DIFFERENT
    elif not reason and chance <= _UNLIKELY:
        reason = "they are unlike, but are also in two neighbouring scripts"
    return Verification(round(chance, 4), verdict, as_reported(similarity), reason)


@dataclass(frozen=True)
class Difference:
    trait: str
    chinese: str
    unit: str
    first: float
    second: float
    notable: bool
    """Clearly beyond the scatter among each side's own characters or, between two characters, plain to the eye."""

    @property
    def figures(self) -> tuple[str, str]:
        return f"{self.first:.3g}", f"{self.second:.3g}"

    @property
    def remark(self) -> str:
        return "differs" if self.notable else ""


def differences(first: Pixels, second: Pixels) -> list[Difference]:
    """The medians of each side's characters."""
    found, ours, theirs = [], _measures(first), _measures(second)
    for names in ours:
        pair = (ours[names], theirs[names])
        medians = [float(np.median(values)) for values in pair]
        error = np.sqrt(sum(values.var() / len(values) for values in pair))
        notable = min(map(len, pair)) >= FEWEST_CHARACTERS and abs(medians[0] - medians[1]) > 3 * error
        if max(map(len, pair)) == 1:  # One diagonal stroke, counted the other way, upsets a single character's angles.
            notable = names[2] != "°" and abs(medians[0] - medians[1]) > _PLAIN_SHARE * medians[0]
        found.append(Difference(*names, round(medians[0], 2), round(medians[1], 2), bool(notable)))
    return found


def _measures(tiles: Pixels) -> dict[tuple[str, str, str], Floats]:
    cuts = [(tile > 0, cv2.boundingRect(tile)) for tile in tiles]
    masks = [ink[y : y + max(1, height), x : x + max(1, width)] for ink, (x, y, width, height) in cuts]
    values = dict(zip(NAMES, stroke_features(masks).T, strict=True))
    swelling = 100 * values["width_spread"] / (values["width_mean"] + 1e-9)
    return {
        ("stroke width", "筆畫粗細", "% of a character"): 100 * values["width_mean"],
        ("swelling and thinning", "提按變化", "% of stroke width"): swelling,
        ("rise of horizontals", "橫畫斜度", "°"): np.degrees(values["horizontal_slope_mean"]),
        ("slant of verticals", "豎畫斜度", "°"): np.degrees(values["vertical_slope_mean"]),
        ("width to height", "字形寬窄", ""): np.array([mask.shape[1] / mask.shape[0] for mask in masks]),
        ("ink in the box", "結體疏密", "%"): 100 * values["density"],
    }


def like_pairs(first: Pixels, second: Pixels) -> list[tuple[int, int]]:
    """Characters that are each other's nearest in shape, best first. Often, but not always, they say the same."""

    def shapes(tiles: Pixels) -> Floats:
        blurred = np.array([cv2.resize(cv2.GaussianBlur(tile, (0, 0), 2.5), (16, 16)).ravel() for tile in tiles], float)
        return unit(blurred - blurred.mean(axis=1, keepdims=True))

    similarity = shapes(first) @ shapes(second).T
    nearest = enumerate(similarity.argmax(axis=1).tolist())
    mutual = [(one, other) for one, other in nearest if similarity[:, other].argmax() == one]
    mutual.sort(key=lambda pair: -similarity[pair])
    return [pair for pair in mutual if similarity[pair] > _LIKE_SHAPES][:_MOST_PAIRS] or mutual[:1]


@dataclass(frozen=True)
class Comparison(Verification):
    differences: list[Difference]
    sides: tuple[Writing, Writing] = field(repr=False)

    @property
    def is_of_one_character(self) -> bool:
        """One side is a single character, which is then measured against the one most like it on the other."""
        return min(len(side.tiles) for side in self.sides) == 1

    def to_dict(self) -> dict[str, Any]:
        sides = {
            name: {
                "source": it.result.source,
                "page": it.result.page,
                "script": it.result.script,
                "characters": len(it.tiles),
            }
            for name, it in zip("ab", self.sides, strict=True)
        }
        verdict = {name: getattr(self, name) for name in ("same_hand", "verdict", "similarity", "reason")}
        return verdict | sides | {"differences": [*map(asdict, self.differences)], "note": NOTE}

    @property
    def like_patches(self) -> list[tuple[Pixels, Pixels]]:
        first, second = self.sides
        return [(first.patches[one], second.patches[other]) for one, other in like_pairs(first.tiles, second.tiles)]

    def draw(self) -> Image.Image:
        """Like characters side by side or, for a single character, one upon the other."""
        pairs = self.like_patches
        table = [("", "A", "B", "")] + [
            (f"{it.chinese}  {it.trait}" + f", {it.unit}" * bool(it.unit), *it.figures, it.remark)
            for it in self.differences
        ]
        if self.is_of_one_character:
            return draw_comparison("How B departs from A", pairs, True, table, NOTE)
        title = f"One hand? {self.verdict.capitalize()}: {percent(self.same_hand)} likely"
        return draw_comparison(title, pairs, False, table, NOTE)

    def _repr_png_(self) -> bytes | None:
        return self.draw()._repr_png_()


def compare(
    a: Input,
    b: Input,
    *,
    pages: tuple[int, int] = (1, 1),
    regions: tuple[Sequence[int] | None, Sequence[int] | None] = (None, None),
    model: ModelName = None,
) -> Comparison:
    """How likely two pages, or regions `[x0, y0, x1, y1]` of them, are by one hand. It cannot authenticate."""
    encoder = HandEncoder.from_folder(model)
    (first, ours), (second, theirs) = (_side(encoder, *side) for side in zip((a, b), pages, regions, strict=True))
    verification, tiles = verify(ours, theirs, encoder.model.calibration), [first.tiles, second.tiles]
    if min(ours.count, theirs.count) == 1:
        tiles = [its[[index]] for its, index in zip(tiles, like_pairs(*tiles)[0], strict=True)]
    return Comparison(**vars(verification), differences=differences(*tiles), sides=(first, second))


def _side(encoder: HandEncoder, given: Input, page: int, region: Sequence[int] | None) -> tuple[Writing, Hand]:
    sources = list(pages_of(given))
    if not 0 < page <= len(sources):
        raise ImageError(f"{sources[0].name if sources else 'an empty list'}: there is no page {page}")
    if isinstance(side := attempt(lambda source: encoder.encode(source, region), sources[page - 1]), Failure):
        raise ImageError(f"{sources[page - 1].name}: {side.cause}")
    return side
