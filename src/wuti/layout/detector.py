"""Finds characters of any size with a network that is exact at only one.

A first small look tells where there is writing and how large it is. Each size is then looked at
again, scaled to suit the network, and every place is read by the look that suited it best.
"""

from dataclasses import dataclass

import numpy as np

from wuti.arrays import Boxes, Flags, Floats, Pixels, densest, groups_by_gaps, sigmoid
from wuti.boxes import areas, centres, clip, extents, overlapping_pairs, shared_areas
from wuti.layout.finds import Finds
from wuti.layout.look import Look
from wuti.layout.maps import READING_SIZE, SURVEY_SIDE, Channel
from wuti.models.runtime import Network

LEAST_CERTAINTY = 0.42
_SMALLEST_CHARACTER = 7
_FINE_SURVEY = 0.26
"""At this scale a 16-pixel character is still noticed."""
_MAIN_MISFIT, _OTHER_MISFIT = 0.4, 0.75
_NEAR_TIE = 0.2
"""Two looks this close in misfit both count, so that nothing falls between them."""
_COVERED = 0.45
_MARGIN = 10
_MOST_LOOKS = 10
_CHEAP_AREA = 300**2


@dataclass(frozen=True)
class _Writing:
    """Points of the page that lie in writing."""

    points: Floats
    sizes: Floats
    areas: Floats
    misfits: Floats
    """In the look that suited each point best."""


@dataclass(frozen=True)
class Detector:
    network: Network
    least_certainty: float = LEAST_CERTAINTY
    zoom: float = 1.0
    """Scales the look at the main text, for a second opinion."""

    def __call__(self, picture: Pixels) -> Finds:
        height, width = picture.shape[:2]
        page = np.array([0, 0, width, height])
        looks = [Look.take(self.network, picture, page, min(SURVEY_SIDE / (width * height) ** 0.5, 2.0))]
        if looks[0].scale < 0.65 * _FINE_SURVEY:
            looks.append(Look.take(self.network, picture, page, _FINE_SURVEY))
        surveys = len(looks)
        writing = _writing(looks)
        # A survey may misjudge the size or the extent, and the look after it then knows better.
        for attempt in range(2):
            if not (look := self._look_at_main_text(picture, writing, before=looks[-1] if attempt else None)):
                break
            writing = _writing(looks := [*looks, look])
        main = looks[-1]
        while len(looks) < _MOST_LOOKS and (look := self._look_at_other_text(picture, writing)):
            writing = _writing(looks := [*looks, look])
        # The finer survey may have suited some writing so well that no other look was needed.
        readers = looks[1:] if len(looks) > surveys else looks
        boxes, certainty, sizes = self._best_of(readers, Channel.CHARACTER, page)
        # Seen close up, a signature fills the view and passes for a main text, so only one look judges roles.
        aside = np.where(main.covers(centres(boxes)), sigmoid(main.at(Channel.INSCRIPTION, centres(boxes))), 0.5)
        return Finds(boxes, certainty, sizes, aside, stamps=self._best_of(readers, Channel.STAMP, page)[0])

    def _look_at_main_text(self, picture: Pixels, writing: _Writing, before: Look | None) -> Look | None:
        if not len(writing.points):
            return None
        size = max(np.exp(densest(np.log(writing.sizes), writing.areas, 0.25)), _SMALLEST_CHARACTER)
        window = np.array([0, 0, picture.shape[1], picture.shape[0]])
        text = writing.points[np.abs(np.log(writing.sizes / size)) < 1]
        if not len(text):  # All that was taken for writing is far too small to read.
            return None
        if before and before.misfit(size / self.zoom) < _MAIN_MISFIT:
            reach = clip(_window(text, 0.3 * size), *window[2:]).reshape(2, 2)
            if (reach[0] >= before.window[:2]).all() and (reach[1] <= before.window[2:]).all():
                return None
        if areas(window) * (READING_SIZE / size) ** 2 > _CHEAP_AREA:
            window = _window(text, 3 * size)
        # Few characters can afford a larger look, and hundreds lose little in a smaller one.
        cost = areas(window) * (READING_SIZE / size) ** 2 / _CHEAP_AREA
        scale = self.zoom * READING_SIZE / size * float(np.clip(cost**-0.2, 0.78, 1.25))
        tightly_cut = size > 0.6 * min(picture.shape[:2])
        return Look.take(self.network, picture, window, scale, margin=_MARGIN * int(tightly_cut))

    def _look_at_other_text(self, picture: Pixels, writing: _Writing) -> Look | None:
        waiting = (writing.misfits > _OTHER_MISFIT) & (writing.sizes > _SMALLEST_CHARACTER)
        while waiting.any():
            size = np.exp(densest(np.log(writing.sizes[waiting]), writing.areas[waiting], 0.25))
            alike = np.flatnonzero(waiting & (np.abs(np.log(writing.sizes / size)) < 0.5))
            for axis in (0, 1):  # A signature at each side is cheaper as two windows than as one.
                groups = groups_by_gaps(writing.points[alike, axis], 5 * size)
                alike = alike[groups == np.bincount(groups, writing.areas[alike]).argmax()]
            if writing.areas[alike].sum() > 0.8 * size**2:
                window = _window(writing.points[alike], 2 * size)
                return Look.take(self.network, picture, window, 0.8 * READING_SIZE / size)
            waiting[alike] = False
        return None

    def _best_of(self, looks: list[Look], channel: Channel, page: Boxes) -> tuple[Boxes, Floats, Floats]:
        """The boxes of all the looks, each thing once, with their certainty and size."""
        found = []
        for look in looks:
            boxes, certainty = look.peaks(channel, self.least_certainty)
            boxes = clip(boxes, page[2], page[3])
            kept = (extents(boxes) >= 1).all(axis=1)
            boxes, certainty = boxes[kept], certainty[kept]
            sizes = extents(boxes).mean(axis=1) if channel == Channel.STAMP else look.sizes_at(centres(boxes))
            suited = look.misfit(sizes) < _best_misfits(looks, centres(boxes), sizes) + _NEAR_TIE
            kept = (suited | (channel == Channel.STAMP)) & (sizes >= _SMALLEST_CHARACTER)
            found.append([values[kept] for values in (boxes, certainty, sizes, look.misfit(sizes))])
        boxes, certainty, sizes, misfits = map(np.concatenate, zip(*found, strict=True))
        kept = _survivors(boxes, ranks=certainty - 0.3 * misfits)
        return boxes[kept], certainty[kept], sizes[kept]


def _window(points: Floats, margin: float) -> Boxes:
    return np.concatenate([points.min(axis=0) - margin, points.max(axis=0) + margin])


def _best_misfits(looks: list[Look], points: Floats, sizes: Floats) -> Floats:
    """For each point, the misfit of the look that suited it best."""
    return np.asarray(np.min([np.where(look.covers(points), look.misfit(sizes), np.inf) for look in looks], axis=0))


def _writing(looks: list[Look]) -> _Writing:
    found = []
    for look in looks:
        points, sizes, weights = look.writing
        misfits = _best_misfits(looks, points, sizes)
        kept = np.flatnonzero(look.misfit(sizes) < misfits + _NEAR_TIE)
        found.append([values.take(kept, axis=0) for values in (points, sizes, weights, misfits)])
    return _Writing(*map(np.concatenate, zip(*found, strict=True)))


def _survivors(boxes: Boxes, ranks: Floats) -> Flags:
    """Of boxes that mostly cover one another, the highest in rank."""
    first, second = overlapping_pairs(boxes)
    covered = shared_areas(boxes[first], boxes[second]) > _COVERED * np.minimum(
        areas(boxes[first]), areas(boxes[second])
    )
    pairs = np.stack([first, second], axis=1)[covered]
    pairs = np.take_along_axis(pairs, np.argsort(-ranks[pairs], axis=1), axis=1)
    alive = np.ones(len(boxes), bool)
    for winner, loser in pairs[np.argsort(-ranks[pairs[:, 0]], kind="stable")].tolist():
        if alive[winner]:
            alive[loser] = False
    return alive
