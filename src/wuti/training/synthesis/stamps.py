"""The faces of seals."""

import cv2
import numpy as np

from wuti.document.arrays import Pixels
from wuti.io.scaling import resize_to
from wuti.training.glyphs import Hand
from wuti.training.synthesis.chance import Rng, chance, one_of

_WIDTH = 96
_LAYOUTS = ((2, 2), (1, 2), (2, 1), (1, 1), (2, 3), (3, 3), (1, 3), (3, 2))


def carve_stamp(rng: Rng, hand: Hand) -> Pixels:
    """A mask of an impression: lines in a frame, or a solid face with the lines cut out."""
    across, down = one_of(rng, _LAYOUTS, (6, 2, 2, 1, 1.5, 1, 1, 1))
    height = int(_WIDTH * (rng.uniform(1.4, 2.4) if across == 1 and down > 1 else rng.uniform(0.92, 1.15)))
    rim = one_of(rng, (1, 2, 3, 5, 8))
    border = rim + int(rng.integers(2, 6))
    cell = ((_WIDTH - 2 * border) // across - 2, (height - 2 * border) // down - 2)
    face = np.block([[np.pad(resize_to(hand.pick(rng), *cell), 1) for _ in range(across)] for _ in range(down)])
    solid = chance(rng, 0.4)
    face = np.pad(cv2.dilate(face, np.ones((rng.integers(1, 3) + 2 * solid,) * 2, np.uint8)), border)
    body = np.zeros_like(face)
    if chance(rng, 0.17):
        middle = (face.shape[1] // 2, face.shape[0] // 2)
        cv2.ellipse(body, middle, (middle[0] - 1, middle[1] - 1), 0, 0, 360, (255,), -1)
    else:
        body[1:-1, 1:-1] = 255
    inner = cv2.erode(body, np.ones((2 * rim + 1,) * 2, np.uint8))
    lines = np.minimum(face, inner)
    return np.asarray(body - lines if solid else np.maximum(lines, body - inner))
