"""Paper, stone, ink and their wear."""

from dataclasses import dataclass

import cv2
import numpy as np

from wuti.document.arrays import Floats, Pixels
from wuti.training.synthesis.chance import Rng, chance, log_uniform, noise, one_of

BLACK, WHITE, GOLD, RED = (25, 23, 22), (235, 232, 222), (225, 190, 90), (190, 45, 35)
_GROUNDS_AND_INKS = (
    (16, (248, 248, 246), BLACK),
    (12, (228, 214, 182), BLACK),
    (9, (188, 152, 100), (40, 30, 22)),
    (8, (170, 170, 168), (40, 40, 42)),
    (2, (120, 92, 58), (35, 26, 20)),
    (4, (205, 55, 38), BLACK),
    (3, (232, 170, 60), BLACK),
    (1.5, (160, 35, 30), GOLD),
    (2, (30, 32, 60), GOLD),
    (1.5, (240, 232, 215), RED),
    (14, (22, 22, 22), WHITE),
    (9, (55, 52, 48), (185, 175, 150)),
    (2, (95, 95, 92), (200, 200, 195)),
)


@dataclass(frozen=True)
class Palette:
    ground: Floats
    ink: Floats

    @property
    def rubbing(self) -> bool:
        return bool(self.ink.mean() > self.ground.mean())


def tinted(rng: Rng, colour: tuple[int, int, int] | Floats, spread: float = 7) -> Floats:
    return np.asarray(np.clip(colour + rng.normal(0, spread, 3) + rng.normal(0, 1.5 * spread), 0, 255))


def any_colour(rng: Rng) -> Floats:
    return tinted(rng, np.full(3, rng.uniform(0, 255)), one_of(rng, (4, 15, 50)))


def palette(rng: Rng) -> Palette:
    if chance(rng, 0.08):
        ground = any_colour(rng)
        return Palette(ground, tinted(rng, BLACK if ground.mean() > 110 else WHITE, 25))
    _, ground_colour, ink = one_of(rng, _GROUNDS_AND_INKS, [row[0] for row in _GROUNDS_AND_INKS])
    return Palette(tinted(rng, ground_colour), tinted(rng, ink))


def to_mask(strength: Floats) -> Pixels:
    """From 0 to 1, and beyond, to a saturated uint8 mask."""
    return cv2.convertScaleAbs(np.maximum(strength, 0), alpha=255)


def paint(picture: Pixels, mask: Pixels, colour: Floats, opacity: float = 1.0) -> None:
    """Lays a colour on the picture through a mask, in place."""
    x, y, width, height = cv2.boundingRect(mask)
    if not width:
        return
    window = picture[y : y + height, x : x + width]
    alpha = cv2.convertScaleAbs(mask[y : y + height, x : x + width], alpha=opacity)
    kept = cv2.multiply(window, cv2.merge([255 - alpha] * 3), scale=1 / 255)
    window[:] = cv2.add(kept, cv2.merge([cv2.convertScaleAbs(alpha, alpha=level / 255) for level in colour]))


def surface(rng: Rng, shape: tuple[int, ...], colour: Floats) -> Pixels:
    """A plain, mottled, fibrous or woven surface."""
    tone = np.zeros(shape[:2], np.float32)
    if chance(rng, 0.8):
        tone += noise(rng, shape, log_uniform(rng, 10, 120)) * log_uniform(rng, 1, 9)
        tone += noise(rng, shape, log_uniform(rng, 1.5, 5), one_of(rng, (1, 1, 0.4, 8))) * log_uniform(rng, 0.5, 9)
    planes: list[Pixels] = [cv2.convertScaleAbs(np.maximum(tone + np.float32(level), 0)) for level in colour]
    return cv2.merge(planes)


def worn_ink(rng: Rng, mask: Pixels, size: float) -> Pixels:
    """Dry brush, uneven ink, chipped stone or bare outlines, on the mask of characters `size` pixels large."""
    if size > 30 and chance(rng, 0.03):
        return cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, np.ones((max(2, int(size / 30)),) * 2, np.uint8))
    if chance(rng, 0.45):
        return mask
    patches = noise(rng, mask.shape, size * rng.uniform(0.4, 2))
    if chance(rng, 0.35):
        loss = (patches + 1) * rng.uniform(0.05, 0.22)
    else:
        grain = noise(rng, mask.shape, max(1.3, size / rng.uniform(15, 50)), one_of(rng, (1, 1, 5)))
        loss = (grain + 0.7 * patches - rng.uniform(0.6, 1.8)) * rng.uniform(0.4, 1)
    return cv2.multiply(mask, 255 - to_mask(loss), scale=1 / 255)


def faded(rng: Rng, mask: Pixels, size: float) -> Pixels:
    return cv2.multiply(mask, to_mask(0.6 + 0.5 * noise(rng, mask.shape, max(2, size / 2))), scale=1 / 255)


def blemishes(rng: Rng, shape: tuple[int, ...], size: float) -> Pixels:
    """A mask of the flecks, flakes and cracks of old stone, or of stains on paper."""
    field = noise(rng, shape, max(1.3, size / rng.uniform(12, 40))) + 0.6 * noise(rng, shape, max(2, size / 7))
    field += rng.uniform(0.3, 1) * noise(rng, shape, size * rng.uniform(0.5, 2.5))
    mask = to_mask((field - rng.uniform(1.5, 3.2)) * rng.uniform(0.6, 2))
    for _ in range(one_of(rng, (0, 0, 1, 3))):
        steps = rng.normal(rng.normal(0, size / 4, 2), size / 6, (25, 2))
        path = (rng.uniform(0, shape[1::-1]) + np.cumsum(steps, axis=0)).astype(np.int32)
        cv2.polylines(mask, [path], False, (int(rng.integers(100, 256)),), max(1, int(size * rng.uniform(0, 0.1))))
    return mask
