"""The detector's samples: a page seen from some distance and angle, and the maps it should give."""

from dataclasses import replace
from enum import IntEnum

import cv2
import numpy as np

from wuti.document.arrays import Boxes, Floats
from wuti.document.boxes import areas, around, centres, clip, extents
from wuti.io.scaling import resize
from wuti.stages.detect.maps import OFFSET_UNIT, STRIDE, SURVEY_SIDE, TARGET_SIZE, Channel
from wuti.training.camera import degrade
from wuti.training.samples import Kind, Sample
from wuti.training.synthesis.chance import Rng, chance, log_uniform, one_of

VIEW_SIDE = SURVEY_SIDE
_CELLS = VIEW_SIDE // STRIDE
_SMALLEST_BOXED, _LARGEST_BOXED = 7, 72
_SMALLEST_NOTICED = 2.2


class Weight(IntEnum):
    """Planes after those of `Channel` in a target: how much each cell counts."""

    CENTRE = len(Channel)
    BOX = len(Channel) + 1
    WRITING = len(Channel) + 2
    ROLE = len(Channel) + 3


def survey_view(rng: Rng, sample: Sample) -> Sample:
    """The whole page, or most of it, as the detector first sees it."""
    height, width = sample.picture.shape[:2]
    scale = VIEW_SIDE / (height * width) ** 0.5 * log_uniform(rng, 0.7, 1.25)
    if chance(rng, 0.15):  # A small leaf in a large photo, which must not pass for one character.
        scale *= log_uniform(rng, 0.15, 0.7)
    return _view(rng, sample, scale, np.array([width, height]) * rng.uniform(0.3, 0.7, 2))


def close_view(rng: Rng, sample: Sample) -> Sample:
    """A part of the page with some of its writing near the reading size."""
    if not len(sample.boxes):
        # Shrunk far enough, any picture passes for one character.
        full = np.array(sample.picture.shape[1::-1])
        return _view(rng, sample, log_uniform(rng, 30, 160) / full.max(), full / 2)
    # Signatures and stamps are few, and the borders beside them are where mistakes are made.
    weights = np.array([0.56, 0.2, 0.17, 0.07, 0.001])[sample.kinds] / np.bincount(sample.kinds)[sample.kinds]
    chosen = rng.choice(len(weights), p=weights / weights.sum())
    own_scale = sample.kinds[chosen] == Kind.INSCRIPTION and sample.sizes[chosen] > 12 and chance(rng, 0.4)
    size = sample.sizes[chosen if own_scale else 0]
    if sample.kinds[chosen] == Kind.STAMP and sample.sizes[chosen] > 24 and chance(rng, 0.3):
        size = sample.sizes[chosen] / 2.2  # As when the characters in a stamp draw a closer look.
    scale = TARGET_SIZE * np.exp(rng.normal(0, 0.24)) / size
    # A page of few characters would leave most of the view empty.
    scale = max(scale, min(VIEW_SIDE / max(sample.picture.shape), 1.5 * scale) * rng.uniform(0.8, 1))
    return _view(rng, sample, scale, centres(sample.boxes[chosen]) + rng.uniform(-60, 60, 2) / scale)


def _view(rng: Rng, sample: Sample, scale: float, middle: Floats) -> Sample:
    picture, full = sample.picture, np.array(sample.picture.shape[1::-1], float)
    # Keep the window on the page where it fits, as the detector's own windows are.
    reach = VIEW_SIDE / 2 / scale
    slack = rng.uniform(0, 0.15) * reach
    middle = np.where(full > 2 * reach, np.clip(middle, reach - slack, full - reach + slack), reach)
    low = np.maximum(middle - 1.5 * reach, 0).astype(int)
    high = np.minimum(middle + 1.5 * reach, full).astype(int)
    piece = resize(picture[low[1] : high[1], low[0] : high[0]], scale)
    zoom = np.array(piece.shape[1::-1]) / (high - low)
    warp = _tilt(rng, (middle - low) * zoom)
    fill = cv2.mean(piece)[:3]
    seen = degrade(rng, cv2.warpPerspective(piece, warp, (VIEW_SIDE, VIEW_SIDE), borderValue=fill))
    if not len(sample.boxes):
        return replace(sample, picture=seen)
    boxes = (sample.boxes - np.tile(low, 2)) * np.tile(zoom, 2)
    near = (np.abs(centres(boxes) - (middle - low) * zoom) < VIEW_SIDE + extents(boxes) / 2).all(axis=1)
    warped = _warped_boxes(boxes[near], warp)
    growth = np.sqrt(areas(warped) / areas(boxes[near]))
    return Sample(seen, warped, sample.kinds[near], sample.sizes[near] * scale * growth, sample.classes[near])


def _tilt(rng: Rng, middle: Floats) -> Floats:
    """A homography that brings `middle` to the centre of the view: flat, or as a hand holds a phone."""
    linear, perspective = np.eye(2), np.zeros(2)
    if chance(rng, 0.4):
        angle = rng.normal(0, one_of(rng, (0.04, 0.12, 0.28), (5, 3, 1.3)))
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = turn @ (np.eye(2) + rng.normal(0, 0.06, (2, 2)))
        perspective = np.clip(rng.normal(0, 0.0006, 2), -0.001, 0.001)
    warp = np.vstack([np.hstack([linear, [[0], [0]]]), [*perspective, 1]])
    before, after = np.eye(3), np.eye(3)
    before[:2, 2], after[:2, 2] = -middle, VIEW_SIDE / 2
    return np.asarray(after @ warp @ before)


def _warped_boxes(boxes: Boxes, warp: Floats) -> Boxes:
    if not len(boxes):
        return boxes
    # A character fills an octagon better than its box, whose corners would swell when turned.
    outline = np.array([[-1, -0.5], [-1, 0.5], [1, -0.5], [1, 0.5], [-0.5, -1], [0.5, -1], [-0.5, 1], [0.5, 1]])
    points = centres(boxes)[:, None] + outline * extents(boxes)[:, None] / 2
    moved = cv2.perspectiveTransform(points, warp)
    return np.hstack([moved.min(axis=1), moved.max(axis=1)])


def target_maps(view: Sample) -> Floats:
    """The planes of `Channel` and then of `Weight`."""
    maps = np.zeros((len(Channel) + len(Weight), _CELLS, _CELLS), np.float32)
    maps[[Weight.CENTRE, Weight.WRITING]] = 1
    shown = clip(view.boxes, VIEW_SIDE, VIEW_SIDE)
    visible = areas(shown) / areas(view.boxes)
    regions = around(centres(view.boxes), np.maximum(extents(view.boxes), view.sizes[:, None]) * 1.15)
    windows = np.rint(clip(regions, VIEW_SIDE, VIEW_SIDE) / STRIDE + [-0.2, -0.2, 0.2, 0.2]).astype(int).tolist()
    order = [index for index in np.argsort(-view.sizes).tolist() if visible[index] > 0]
    kinds, sizes = view.kinds.tolist(), view.sizes.tolist()
    centred = []
    for index in order:
        x0, y0, x1, y1 = windows[index]
        kind, size, region = kinds[index], sizes[index], maps[:, y0:y1, x0:x1]
        if kind == Kind.UNSURE:
            region[Weight.CENTRE] = region[Weight.WRITING] = 0
        elif kind == Kind.PRINT:  # Small print cannot be told from small writing.
            region[Weight.WRITING] = size > 11
        elif kind == Kind.STAMP:
            if size > _SMALLEST_BOXED * 0.7 and visible[index] > 0.3:
                centred.append(index)
        elif _SMALLEST_BOXED <= size <= _LARGEST_BOXED and visible[index] > 0.62:
            centred.append(index)
        elif _SMALLEST_BOXED * 0.7 < size < _LARGEST_BOXED * 1.25 and visible[index] > 0.4:
            region[Weight.CENTRE] = 0
        if kind <= Kind.INSCRIPTION:
            region[Channel.WRITING] = region[Weight.WRITING] = region[Weight.ROLE] = size > _SMALLEST_NOTICED
            region[Channel.SIZE] = np.log(size / TARGET_SIZE)
            region[Channel.INSCRIPTION] = kind == Kind.INSCRIPTION
    for index in centred:
        _mark_centre(
            maps, shown[index], sizes[index], Channel.STAMP if kinds[index] == Kind.STAMP else Channel.CHARACTER
        )
    return maps


def _mark_centre(maps: Floats, box: Boxes, size: float, channel: Channel) -> None:
    left, top, right, bottom = box.tolist()
    x, y, width, height = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
    spread_x, spread_y = (max(0.15 * side, 0.1 * size, 2.0) for side in (width, height))
    x0, x1 = max(0, int((x - 2.5 * spread_x) / STRIDE)), min(_CELLS, int((x + 2.5 * spread_x) / STRIDE) + 1)
    y0, y1 = max(0, int((y - 2.5 * spread_y) / STRIDE)), min(_CELLS, int((y + 2.5 * spread_y) / STRIDE) + 1)
    to_x, to_y = x - (np.arange(x0, x1) + 0.5) * STRIDE, (y - (np.arange(y0, y1) + 0.5) * STRIDE)[:, None]
    bell = np.exp(-0.5 * (to_x / spread_x) ** 2) * np.exp(-0.5 * (to_y / spread_y) ** 2)
    bell /= bell.max()
    region = maps[:, y0:y1, x0:x1]
    own = (bell > 0.2) & (bell > region[Channel.CHARACTER]) & (bell > region[Channel.STAMP])
    np.maximum(region[channel], bell, out=region[channel])
    region[Weight.CENTRE] = 1
    for plane, values in (
        (Channel.OFFSET_X, to_x / OFFSET_UNIT),
        (Channel.OFFSET_Y, to_y / OFFSET_UNIT),
        (Channel.WIDTH, np.log(max(width, 2) / TARGET_SIZE)),
        (Channel.HEIGHT, np.log(max(height, 2) / TARGET_SIZE)),
        (Weight.BOX, bell / bell.sum()),
    ):
        np.copyto(region[plane], values, where=own)
