"""The stroke paper's 24 style features."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from wuti.document.arrays import Flags, Floats
from wuti.io.ink import MASK_SIDE
from wuti.papers.descriptors.skeleton import ROW, Skeleton, skeleton_of
from wuti.papers.descriptors.tracing import Run, is_vertical, trace

_SLOPES = ("slope_mean", "slope_variance", "slope_entropy", "start_slope", "end_slope")
NAMES = (
    *(f"vertical_{name}" for name in (*_SLOPES, "curvature", "share")),
    *(f"horizontal_{name}" for name in _SLOPES),
    *("width_mean", "width_spread", "width_thinnest", "width_thickest"),
    *("density", "aspect", "centroid_x", "centroid_y"),
    *("stress_x", "stress_y", "slant_x", "slant_y"),
)
_CHORD, _TIP = 3, 0.25
_BINS = 9


def stroke_features(masks: Sequence[Flags]) -> Floats:
    """A row of `NAMES` for each mask. Every value is finite, even for a mask with no ink."""
    skeletons = [skeleton_of(mask) for mask in masks]
    rest = [[*_widths(skeleton), *_mass(mask)] for skeleton, mask in zip(skeletons, masks, strict=True)]
    return np.hstack([_slopes([trace(skeleton) for skeleton in skeletons]), np.reshape(rest, (len(masks), 12))])


def _slopes(characters: list[list[Run]]) -> Floats:
    """The twelve stroke features, for all characters at once: one array holds every stroke's pixels.

    A slope is an angle in radians from the stroke's own axis, positive anticlockwise: a horizontal
    that rises to the right, or a vertical whose foot lies to the right.
    """
    strokes = list(chain.from_iterable(characters))
    lengths = np.array([len(stroke) for stroke in strokes], int)
    y, x = np.divmod(np.fromiter(chain.from_iterable(strokes), int), ROW)
    vertical = np.repeat(np.array([is_vertical(stroke) for stroke in strokes], bool), lengths)
    # Turned so that every stroke runs along the real axis.
    points = (x - 1j * y) * np.where(vertical, 1j, 1)
    place, first = np.arange(len(points)), np.repeat(np.cumsum(lengths) - lengths, lengths)
    last = first + np.repeat(lengths, lengths) - 1
    behind, ahead = np.maximum(place - _CHORD, first), np.minimum(place + _CHORD, last)
    angles = np.clip(np.angle(points[ahead] - points[behind]), -np.pi / 2, np.pi / 2)
    along = (place - first) / (last - first)
    owner = np.repeat(np.repeat(np.arange(len(characters)), [len(own) for own in characters]), lengths)
    group, groups = 2 * owner + vertical, 2 * len(characters)

    def mean(values: Floats, counted: Flags | bool = True) -> Floats:
        weights = np.ones(len(values)) * counted
        return np.bincount(group, values * weights, groups) / np.maximum(np.bincount(group, weights, groups), 1)

    centre = mean(angles)
    bins = np.minimum(((angles / np.pi + 0.5) * _BINS).astype(int), _BINS - 1)
    counts = np.bincount(group * _BINS + bins, minlength=groups * _BINS).reshape(groups, _BINS)
    totals = counts.sum(axis=1)
    shares = counts / np.maximum(totals, 1)[:, None]
    table = np.column_stack(
        [
            centre,
            mean((angles - centre[group]) ** 2),
            -(shares * np.log2(np.where(counts, shares, 1))).sum(axis=1),
            mean(angles, along <= _TIP),
            mean(angles, along >= 1 - _TIP),
            mean(np.abs(angles[ahead] - angles[behind])),
            totals / np.maximum(totals.reshape(-1, 2).sum(axis=1).repeat(2), 1),
        ]
    )
    return np.hstack([table[1::2], table[::2, : len(_SLOPES)]])


def _widths(skeleton: Skeleton) -> list[float]:
    if not skeleton.pixels:
        return [0.0] * 4
    widths = np.sort(skeleton.widths[skeleton.pixels]) / MASK_SIDE
    count, fifth = len(widths), max(1, len(widths) // 5)
    mean = widths.sum() / count
    spread = max(widths @ widths / count - mean**2, 0) ** 0.5
    return [mean, spread, widths[:fifth].sum() / fifth, widths[-fifth:].sum() / fifth]


def _mass(mask: Flags) -> list[float]:
    """Density, aspect and centroid, then each third moment's share on the left or in the top."""
    height, width = mask.shape
    ink = mask.astype(np.float64)
    columns, rows = ink.sum(axis=0), ink.sum(axis=1)
    if not (total := rows.sum()):
        return [0.0, *[0.5] * 7]
    x, y = np.arange(width) + 0.5, np.arange(height) + 0.5
    centre_x, centre_y = x @ columns / total, y @ rows / total
    x, y = x - centre_x, y - centre_y
    left, top = int(np.searchsorted(x, 0)), int(np.searchsorted(y, 0))
    moments = ((x**3 * columns, left), (y**3 * rows, top), (x**2 * (y @ ink), left), (y**2 * (ink @ x), top))
    halves = [(abs(terms[:cut].sum()), abs(terms[cut:].sum())) for terms, cut in moments]
    balances = [one / (one + other) if one + other > 1e-6 else 0.5 for one, other in halves]
    return [total / mask.size, width / (width + height), centre_x / width, centre_y / height, *balances]
