"""Whether two samples are in one hand, and where they differ."""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from wuti.document.arrays import Floats, Pixels
from wuti.document.scripts import BLENDS
from wuti.hands.model import FEWEST_CHARACTERS, Hand, HandCalibration, as_reported, similarities, unit
from wuti.papers.descriptors.strokes import NAMES, stroke_features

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
    return {
        ("stroke width", "筆畫粗細", "% of a character"): 100 * values["width_mean"],
        ("swelling and thinning", "提按變化", "% of stroke width"): 100
        * values["width_spread"]
        / (values["width_mean"] + 1e-9),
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
    mutual = [
        (one, other)
        for one, other in enumerate(similarity.argmax(axis=1).tolist())
        if similarity[:, other].argmax() == one
    ]
    mutual.sort(key=lambda pair: -similarity[pair])
    return [pair for pair in mutual if similarity[pair] > _LIKE_SHAPES][:_MOST_PAIRS] or mutual[:1]
