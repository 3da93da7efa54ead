"""One look of the detector network at one window of a page, at one scale."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np

from wuti.arrays import Boxes, Flags, Floats, Pixels, sigmoid
from wuti.boxes import around, clip
from wuti.images.ink import with_margin
from wuti.images.scaling import resize
from wuti.layout.maps import OFFSET_UNIT, READING_SIZE, STRIDE, Channel, network_input
from wuti.models.runtime import Network

_TILE, _TILE_MARGIN = 1024, 96
_LEAST_WRITING = -0.6
"""As a logit."""
_NEIGHBOURS = np.array(list(product((-1, 0, 1), repeat=2)))


@dataclass(frozen=True)
class Look:
    window: Boxes
    scale: float
    maps: Floats
    cell: Floats
    """The width and height of a cell of the maps, in pixels of the page."""

    @classmethod
    def take(cls, network: Network, picture: Pixels, window: Boxes, scale: float, margin: int = 0) -> "Look":
        """`margin` is bare ground added around the window, in pixels of the look."""
        window = clip(np.rint(window), picture.shape[1], picture.shape[0]).astype(int)
        x0, y0, x1, y1 = window
        seen = resize(picture[y0:y1, x0:x1], scale)
        pixel = np.array([(x1 - x0) / seen.shape[1], (y1 - y0) / seen.shape[0]])
        if margin:
            seen, window = with_margin(seen, *[margin] * 4), window + margin * np.concatenate([-pixel, pixel])
        return cls(window, scale, _maps(network, seen), STRIDE * pixel)

    def covers(self, points: Floats) -> Flags:
        (x0, y0, x1, y1), (x, y) = self.window, points.T
        return np.asarray((x >= x0) & (x <= x1) & (y >= y0) & (y <= y1))

    def misfit(self, sizes: Floats | float) -> Floats:
        """How far writing of these sizes is, in this look, from the size that the network sees best."""
        return np.asarray(np.abs(np.log(sizes * self.scale / READING_SIZE)))

    def at(self, channel: Channel, points: Floats) -> Floats:
        cells = np.clip((points - self.window[:2]) // self.cell, 0, np.array(self.maps.shape[:0:-1]) - 1).astype(int)
        return np.asarray(self.maps[channel, cells[:, 1], cells[:, 0]])

    def sizes_at(self, points: Floats) -> Floats:
        return self._length(self.at(Channel.SIZE, points))

    @cached_property
    def writing(self) -> tuple[Floats, Floats, Floats]:
        """Points that lie in writing, its size at each, and the area of the page that each stands for."""
        likely, sizes = self.maps[[Channel.WRITING, Channel.SIZE], ::2, ::2]
        rows, columns = np.nonzero(likely > _LEAST_WRITING)
        points = self.window[:2] + (2 * np.stack([columns, rows], axis=1) + 0.5) * self.cell
        return points, self._length(sizes[rows, columns]), sigmoid(likely[rows, columns]) * 4 * self.cell.prod()

    def peaks(self, channel: Channel, least: float) -> tuple[Boxes, Floats]:
        """The boxes of characters or of stamps, and how sure each is."""
        heat = self.maps[channel]
        rows, columns = np.nonzero(
            (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8))) & (heat > np.log(least / (1 - least)))
        )
        # Each cell around a peak estimates the same box, and their mean is steadier than any one.
        ys = np.clip(rows[:, None] + _NEIGHBOURS[:, 0], 0, heat.shape[0] - 1)
        xs = np.clip(columns[:, None] + _NEIGHBOURS[:, 1], 0, heat.shape[1] - 1)
        weights = sigmoid(heat[ys, xs]) ** 3
        offset_x, offset_y, width, height = self.maps[Channel.OFFSET_X : Channel.HEIGHT + 1, ys, xs]
        x, y = xs + 0.5 + offset_x * OFFSET_UNIT / STRIDE, ys + 0.5 + offset_y * OFFSET_UNIT / STRIDE
        mean = ((np.stack([x, y, width, height]) * weights).sum(axis=2) / weights.sum(axis=1)).T
        boxes = around(self.window[:2] + mean[:, :2] * self.cell, self._length(mean[:, 2:]))
        return boxes, sigmoid(heat[rows, columns])

    def _length(self, logarithms: Floats) -> Floats:
        return np.asarray(np.exp(logarithms) * READING_SIZE / self.scale)


def _maps(network: Network, seen: Pixels) -> Floats:
    """The network's maps, stitched from overlapping tiles so that its memory has a bound."""
    height, width = seen.shape[:2]
    maps = np.empty((len(Channel), -(-height // STRIDE), -(-width // STRIDE)), np.float32)
    for y, x in product(range(0, height, _TILE), range(0, width, _TILE)):
        top, left = max(0, y - _TILE_MARGIN), max(0, x - _TILE_MARGIN)
        tile = seen[top : y + _TILE + _TILE_MARGIN, left : x + _TILE + _TILE_MARGIN]
        found = network(network_input(tile)[None])[0, :, (y - top) // STRIDE :, (x - left) // STRIDE :]
        place = maps[:, y // STRIDE : (y + _TILE) // STRIDE, x // STRIDE : (x + _TILE) // STRIDE]
        place[:] = found[:, : place.shape[1], : place.shape[2]]
    return maps
