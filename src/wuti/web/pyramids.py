"""Decoded pages at every size, for deep zoom."""

import threading
from collections import OrderedDict
from collections.abc import Callable

import cv2

from wuti.document.arrays import Pixels

_MOST_BYTES, _MOST_PAGES = 600_000_000, 16


class _Pyramid:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.levels: list[Pixels] = []


class Pyramids:
    """Keeps the pages last looked at. Each is decoded once, however many tiles are asked for at the same moment."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: OrderedDict[int, _Pyramid] = OrderedDict()

    def level(self, page: int, halvings: int, read: Callable[[], Pixels]) -> Pixels:
        with self._lock:
            pyramid = self._kept.setdefault(page, _Pyramid())
            self._kept.move_to_end(page)
        with pyramid.lock:
            levels = pyramid.levels
            while len(levels) <= halvings:
                levels.append(_halved(levels[-1]) if levels else read())
        with self._lock:
            while len(self._kept) > _MOST_PAGES or (len(self._kept) > 1 and self._size() > _MOST_BYTES):
                self._kept.popitem(last=False)
        return levels[halvings]

    def _size(self) -> int:
        return sum(level.nbytes for pyramid in self._kept.values() for level in pyramid.levels)


def _halved(picture: Pixels) -> Pixels:
    """Rounding up, as the viewer does."""
    even = cv2.copyMakeBorder(picture, 0, picture.shape[0] % 2, 0, picture.shape[1] % 2, cv2.BORDER_REPLICATE)
    return cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
