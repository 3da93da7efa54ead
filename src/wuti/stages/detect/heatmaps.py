"""One run of the detector network, and what its maps say in pixels of the page."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from wuti.document.arrays import Boxes, Flags, Floats, sigmoid
from wuti.stages.detect.maps import OFFSET_UNIT, STRIDE, Channel

_LEAST_WRITING = -0.6
"""As a logit."""
_DOWN, _ACROSS = np.array(list(product((-1, 0, 1), repeat=2))).T[..., None]


class Writing(NamedTuple):
    """Points that lie in writing. Sizes are logarithms, here and in `Peaks`."""

    x: Floats
    y: Floats
    sizes: Floats
    areas: Floats
    """How much of the page each stands for."""


class Peaks(NamedTuple):
    x: Floats
    y: Floats
    sizes: Floats
    """For a character, that of the text around it."""
    certainty: Floats
    is_stamp: Flags
    boxes: Boxes


@dataclass(frozen=True)
class Grid:
    """Where the cells of a map lie on the page."""

    left: float
    top: float
    cell_width: float
    cell_height: float

    def sample(self, plane: Floats, x: Floats, y: Floats) -> Floats:
        rows = ((y - self.top) / self.cell_height).astype(int).clip(0, plane.shape[0] - 1)
        return np.asarray(plane[rows, ((x - self.left) / self.cell_width).astype(int).clip(0, plane.shape[1] - 1)])

    def on_page(self, columns: Floats, rows: Floats) -> tuple[Floats, Floats]:
        """The middles of these cells."""
        return self.left + (columns + 0.5) * self.cell_width, self.top + (rows + 0.5) * self.cell_height


@dataclass(frozen=True)
class Heatmaps:
    maps: Floats
    grid: Grid
    ideal: float
    """The logarithm of the size on the page that the network saw at its target size."""

    def writing(self, step: int) -> Writing:
        """From every so many cells."""
        likely = self.maps[Channel.WRITING, ::step, ::step]
        rows, columns = np.nonzero(written := likely > _LEAST_WRITING)
        sizes = self.maps[Channel.SIZE, ::step, ::step][written] + self.ideal
        area = step**2 * self.grid.cell_width * self.grid.cell_height
        return Writing(*self.grid.on_page(step * columns, step * rows), sizes, sigmoid(likely[written]) * area)

    def peaks(self, least: float) -> Peaks:
        """The characters and stamps of at least this certainty."""
        heat = self.maps[: Channel.STAMP + 1]
        places = np.flatnonzero(heat > np.log(least / (1 - least)))
        channels, rows, columns = np.unravel_index(places, heat.shape)
        rows, columns = (rows + _DOWN).clip(0, heat.shape[1] - 1), (columns + _ACROSS).clip(0, heat.shape[2] - 1)
        near = heat[channels, rows, columns]
        highest = near[len(near) // 2] == near.max(axis=0)
        rows, columns, near = rows[:, highest], columns[:, highest], sigmoid(near[:, highest])
        # Each cell around a peak estimates the same box, and their mean is steadier than any one.
        estimates = self.maps[Channel.OFFSET_X : Channel.HEIGHT + 1, rows, columns]
        estimates[:2] = estimates[:2] * (OFFSET_UNIT / STRIDE) + (columns, rows)
        mean = (estimates * near**3).sum(axis=1) / (near**3).sum(axis=0)
        x, y = self.grid.on_page(mean[0].astype(float), mean[1].astype(float))
        width, height = np.exp(mean[2:] + self.ideal)
        is_stamp = channels[highest] == Channel.STAMP
        of_text = self.grid.sample(self.maps[Channel.SIZE], x, y) + self.ideal
        sizes = np.where(is_stamp, np.log((width + height) / 2), of_text)
        boxes = np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2]).T
        return Peaks(x, y, sizes, near[len(near) // 2], is_stamp, boxes)
