"""What is no calligraphy: photographs, screens, icons, scribbles and patterns."""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Pixels
from wuti.io.pixels import to_grey
from wuti.io.scaling import resize, resize_to
from wuti.training.synthesis.chance import Rng, chance, log_uniform, noise, one_of
from wuti.training.synthesis.materials import any_colour, paint, palette, surface, to_mask


def clutter(rng: Rng, photos: Sequence[Pixels], shape: tuple[int, ...]) -> Pixels:
    """A picture with no writing in it."""
    if photos and chance(rng, 0.45):
        piece = _piece_of_photo(rng, photos, shape)
        return _as_line_art(rng, piece) if chance(rng, 0.15) else piece
    colours = palette(rng)
    picture = surface(rng, shape, colours.ground if chance(rng, 0.6) else any_colour(rng))
    kind = one_of(rng, ("plain", "shapes", "icons", "blots", "strokes"), (2, 3, 3.5, 1, 1))
    if kind == "shapes":
        for _ in range(rng.integers(2, 30)):
            _draw_shape(rng, picture, rng.uniform(0, shape[1::-1]), log_uniform(rng, 4, max(5, max(shape) / 2)))
    elif kind == "icons":
        draw_icons(rng, photos, picture)
    elif kind == "blots":
        field = noise(rng, shape, log_uniform(rng, 2, 30), log_uniform(rng, 0.5, 4)) + noise(rng, shape, 60) / 2
        paint(picture, to_mask(3 * (field - rng.uniform(0, 2))), colours.ink)
    elif kind == "strokes":  # Branches, grass and cables: longer than any one character's strokes.
        for _ in range(rng.integers(3, 40)):
            steps = np.cumsum(rng.normal(0, 1.5, (30, 2)), axis=0) + rng.normal(0, 7, 2)
            path = (rng.uniform(0, shape[1::-1]) + np.cumsum(steps, axis=0)).astype(np.int32)
            cv2.polylines(picture, [path], False, colours.ink.tolist(), int(rng.integers(1, 6)), cv2.LINE_AA)
    return picture


def lone_picture(rng: Rng, photos: Sequence[Pixels], side: int) -> tuple[Pixels, Boxes]:
    """A whole photo or drawing, with the box of its subject. Alone on a plain ground, it is most like a character."""
    photo = np.ascontiguousarray(np.rot90(one_of(rng, photos), one_of(rng, range(4), (5, 1, 1, 1))))
    picture = resize(photo, side / max(photo.shape))
    left, top, right, bottom = (side * rng.uniform(0, 0.3) * rng.random(4)).astype(int).tolist()
    picture = cv2.copyMakeBorder(picture, top, bottom, left, right, cv2.BORDER_CONSTANT, value=picture[0, 0].tolist())
    subject = cv2.absdiff(to_grey(picture), np.full(picture.shape[:2], to_grey(picture)[0, 0])) > 20
    x, y, width, height = cv2.boundingRect(subject.view(np.uint8))
    if chance(rng, 0.3):
        picture = _as_line_art(rng, picture)
    return picture, np.array([[x, y, x + max(width, 8), y + max(height, 8)]], float)


def _piece_of_photo(rng: Rng, photos: Sequence[Pixels], shape: tuple[int, ...]) -> Pixels:
    photo = np.rot90(one_of(rng, photos, [len(photo) for photo in photos]), int(rng.integers(4)))
    scale = min(photo.shape[0] / shape[0], photo.shape[1] / shape[1]) * rng.uniform(0.4, 1)
    height, width = max(1, int(shape[0] * scale)), max(1, int(shape[1] * scale))
    top, left = rng.integers(photo.shape[0] - height + 1), rng.integers(photo.shape[1] - width + 1)
    piece = resize_to(np.ascontiguousarray(photo[top : top + height, left : left + width]), shape[1], shape[0])
    return np.ascontiguousarray(piece[..., rng.permutation(3)]) if chance(rng, 0.3) else piece


def _as_line_art(rng: Rng, photo: Pixels) -> Pixels:
    """Outlines or silhouettes: two tones, like writing."""
    grey = cv2.blur(to_grey(photo), (3, 3))
    mask = (
        cv2.Canny(grey, 40, 120) if chance(rng, 0.5) else to_mask((np.percentile(grey, rng.uniform(10, 45)) - grey) / 8)
    )
    colours = palette(rng)
    paint(picture := surface(rng, photo.shape, colours.ground), mask, colours.ink)
    return picture


def _draw_shape(rng: Rng, picture: Pixels, middle: Pixels, radius: float) -> None:
    colour, thickness = any_colour(rng).tolist(), one_of(rng, (-1, -1, 1, 2, 3))
    half = radius * np.exp(rng.normal(0, 0.3, 2))
    if chance(rng, 0.45):
        corner, opposite = (middle - half).astype(int).tolist(), (middle + half).astype(int).tolist()
        cv2.rectangle(picture, corner, opposite, colour, thickness)
    elif chance(rng, 0.7):
        cv2.ellipse(
            picture, middle.astype(int).tolist(), half.astype(int).tolist(), 0, 0, 360, colour, thickness, cv2.LINE_AA
        )
    else:
        cv2.fillPoly(picture, [(middle + rng.uniform(-radius, radius, (3, 2))).astype(np.int32)], colour, cv2.LINE_AA)


def draw_icons(rng: Rng, photos: Sequence[Pixels], picture: Pixels) -> Boxes:
    """Thumbnails, badges or geometric icons in rows, as regular as a copybook. Returns their boxes."""
    side = int(log_uniform(rng, 18, 90))
    pitch = int(side * rng.uniform(1.05, 1.8))
    thumbnails, badges, gaps = bool(photos) and chance(rng, 0.75), chance(rng, 0.35), one_of(rng, (0, 0, 0.6))
    boxes = []
    for y, x in product(range(4, picture.shape[0] - side, pitch)[:8], range(4, picture.shape[1] - side, pitch)[:8]):
        if chance(rng, gaps):
            continue
        boxes.append([x, y, x + side, y + side])
        place = picture[y : y + side, x : x + side]
        if badges:
            cv2.circle(place, (side // 2, side // 2), side // 2, any_colour(rng).tolist(), -1, cv2.LINE_AA)
        if thumbnails:
            small = resize_to(one_of(rng, photos), side, side)
            # Clip art keeps its outline: what has the colour of its corner is left out.
            np.copyto(place, small, where=(np.abs(small.astype(int) - small[0, 0]).sum(axis=2) > 12)[..., None])
        else:
            for share in (0.45, 0.25, 0.12, 0.1):
                _draw_shape(rng, place, side * rng.normal(0.5, (0.45 - share) / 2, 2), side * share)
    return np.array(boxes, float).reshape(-1, 4)
