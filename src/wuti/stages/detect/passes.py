"""One pass of the detector network over one window of a page, at one scale.

A large window is seen in overlapping tiles, and of each only what was found is kept, so memory has a bound.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from math import ceil, log
from typing import NamedTuple, TypeVar

import numpy as np

from wuti.document.arrays import Flags, Floats, joined, only, sigmoid
from wuti.io.ink import with_margin
from wuti.io.scaling import Pyramid
from wuti.models.runtime import Network
from wuti.stages.detect.heatmaps import Grid, Heatmaps, Peaks, Writing
from wuti.stages.detect.maps import STRIDE, TARGET_SIZE, Channel, network_input

_TILE, _OVERLAP, _SEAM = 896, 64, 8
"""In pixels of the pass. Near a seam both tiles report, since each may put the same peak on the other's side."""
_MOST_POINTS = 150_000
Found = TypeVar("Found", Writing, Peaks)


class Window(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, x: Floats, y: Floats) -> "Window":
        return cls(float(x.min()), float(y.min()), float(x.max()), float(y.max()))

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def grown(self, by: float, within: "Window") -> "Window":
        return Window(
            max(self.left - by, within.left),
            max(self.top - by, within.top),
            min(self.right + by, within.right),
            min(self.bottom + by, within.bottom),
        )

    def covers(self, x: Floats, y: Floats) -> Flags:
        return np.asarray((x >= self.left) & (x <= self.right) & (y >= self.top) & (y <= self.bottom))

    def tiles(self, side: float) -> Iterator["Window"]:
        def spans(start: float, end: float) -> Iterator[tuple[float, float]]:
            count = max(1, ceil((end - start) / side))
            return pairwise([*(start + (end - start) * index / count for index in range(count)), end])

        for (top, bottom), (left, right) in product(spans(self.top, self.bottom), spans(self.left, self.right)):
            yield Window(left, top, right, bottom)


@dataclass(frozen=True)
class Pass:
    window: Window
    ideal: float
    """The logarithm of the size of writing that this pass suits best."""
    writing: Writing
    peaks: Sequence[Peaks]
    roles: Sequence[tuple[Window, Grid, Floats]]

    @classmethod
    def run(
        cls, network: Network, page: Pyramid, window: Window, scale: float, least: float | None, margin: int = 0
    ) -> "Pass":
        """Peaks are those of `least` certainty, if that is given. `margin` is bare ground added around the window."""
        step = max(2, ceil(scale / STRIDE * (window.area / _MOST_POINTS) ** 0.5))
        writing, peaks, roles = [], [], []
        for tile in window.tiles(_TILE / scale):
            heatmaps = _heatmaps(network, page, tile.grown(_OVERLAP / scale, window), scale, margin)
            writing.append(_within(heatmaps.writing(step), tile, window))
            if least is not None:
                peaks.append(_within(heatmaps.peaks(least), tile.grown(_SEAM / scale, window), window))
                roles.append((tile, heatmaps.grid, heatmaps.maps[Channel.INSCRIPTION].astype(np.float16)))
        return cls(window, heatmaps.ideal, joined(writing), peaks, roles)

    def misfit(self, sizes: Floats | float) -> Floats:
        """How far writing of these logarithmic sizes is, in this pass, from the size that the network sees best."""
        return np.asarray(np.abs(sizes - self.ideal))

    def inscription(self, x: Floats, y: Floats) -> Floats:
        """The chance that each point lies in an inscription: even, where this pass did not reach."""
        logits = np.zeros(len(x))
        for tile, grid, plane in self.roles:
            inside = tile.covers(x, y)
            logits[inside] = grid.sample(plane, x[inside], y[inside])
        return sigmoid(logits)


def _heatmaps(network: Network, page: Pyramid, window: Window, scale: float, margin: int) -> Heatmaps:
    seen, (left, top, right, bottom) = page.cut(window, scale)
    across, down = (right - left) / seen.shape[1], (bottom - top) / seen.shape[0]
    if margin:
        seen = with_margin(seen, *[margin] * 4)
    maps = network(network_input(seen)[None])[0, :, : ceil(seen.shape[0] / STRIDE), : ceil(seen.shape[1] / STRIDE)]
    grid = Grid(left - margin * across, top - margin * down, STRIDE * across, STRIDE * down)
    return Heatmaps(maps, grid, log(TARGET_SIZE / scale))


def _within(found: Found, tile: Window, window: Window) -> Found:
    return found if tile == window else only(found, tile.covers(found.x, found.y))
