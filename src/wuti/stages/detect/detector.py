"""Finds characters of any size with a network that is exact at only one.

A first small pass, the survey, tells where there is writing and how large it is. Each size then gets a pass
of its own, scaled to suit the network, and every place takes its boxes from the pass that suited it best.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp, log

import numpy as np

from wuti.document.arrays import Flags, Floats, Pixels, densest, evenly, groups_by_gaps, joined, only
from wuti.document.boxes import areas, clip, extents, overlapping_pairs, shared_areas
from wuti.document.detections import FILLING, Detections
from wuti.document.page import PageRecord
from wuti.io.scaling import Pyramid
from wuti.models.runtime import Network
from wuti.stages.detect.heatmaps import Peaks, Writing
from wuti.stages.detect.maps import SURVEY_SIDE, TARGET_SIZE
from wuti.stages.detect.passes import Pass, Window

LEAST_CERTAINTY = 0.42
_ALONE, _LEAST_ALONE = 2.6 * TARGET_SIZE, 0.27
"""In a pass so small a character has no neighbours to vouch for it, so the classifier has the last word."""
_SMALLEST = log(7)
_COARSE, _FINE_AREA, _FINE_SCALES = 0.17, 750**2, (0.25, 0.34)
"""After a survey so coarse comes a finer one, of about this area, in which a 16-pixel character is noticed."""
_MAIN_MISFIT, _OTHER_MISFIT = 0.4, 0.75
_NEAR_TIE = 0.2
"""Two passes this close in misfit both count, so that nothing falls between them."""
_COVERED = 0.45
_MARGIN, _SNAP = 10, 0.15
_MOST_PASSES = 10
"""For each square of the page: a handscroll has room for many colophons."""
_CHEAP_AREA, _DEAR_AREA = 300**2, 2000**2


@dataclass(frozen=True)
class Detector:
    network: Network
    least_certainty: float = LEAST_CERTAINTY
    zoom: float = 1.0
    """Scales the pass over the main text, for a second opinion."""

    def __call__(self, page: PageRecord) -> PageRecord:
        search = _Search(self, page.upright)
        search.survey()
        main = search.pass_over_main_text(before=None) or search.pass_for_one_character()
        # A survey may misjudge the size or the extent, and the pass after it then knows better.
        main = search.pass_over_main_text(before=main) or main
        search.pass_over_other_text()
        peaks = _believed(_best_peaks(search.passes[1:], search.page), self.least_certainty, search.page)
        found = only(peaks, ~peaks.is_stamp)
        # Seen close up, a signature fills the view and passes for a main text, so only one pass tells roles.
        inscription = main.inscription(found.x, found.y)
        characters = Detections(found.boxes, found.certainty, np.exp(found.sizes), inscription)
        return replace(page, characters=characters, stamps=peaks.boxes[peaks.is_stamp])


class _Search:
    """The passes over one page so far, and the writing as the passes that suited it best saw it."""

    def __init__(self, detector: Detector, picture: Pixels) -> None:
        self._detector, self._pyramid = detector, Pyramid(picture)
        self.page = Window(0, 0, picture.shape[1], picture.shape[0])
        self.passes: list[Pass] = []
        self._writing = Writing(*np.zeros((4, 0), np.float32))
        self._own_misfits = self._best_misfits = np.zeros(0, np.float32)

    def _run(self, window: Window, scale: float, margin: int = 0) -> Pass:
        least = _LEAST_ALONE if scale * max(self.page[2:]) < _ALONE else self._detector.least_certainty
        it = Pass.run(self._detector.network, self._pyramid, window, scale, least if self.passes else None, margin)
        self.passes.append(it)
        own = np.concatenate([self._own_misfits, it.misfit(it.writing.sizes)])
        old = np.minimum(self._best_misfits, _best_misfits([it], self._writing))
        best = np.concatenate([old, _best_misfits(self.passes, it.writing)])
        kept = own < best + _NEAR_TIE
        self._writing = only(joined([self._writing, it.writing]), kept)
        self._own_misfits, self._best_misfits = own[kept], best[kept]
        return it

    def survey(self) -> None:
        self._run(self.page, scale := min(SURVEY_SIDE / self.page.area**0.5, 2.0))
        if scale < _COARSE:
            self._run(self.page, float(np.clip((_FINE_AREA / self.page.area) ** 0.5, *_FINE_SCALES)))

    def pass_over_main_text(self, before: Pass | None) -> Pass | None:
        x, y, sizes, weights = self._writing
        usual = max(densest(sizes, weights, 0.25), _SMALLEST) if len(sizes) else _SMALLEST
        if not (alike := np.abs(sizes - usual) < 1).any():
            return None
        size, text, zoom = exp(usual), Window.around(x[alike], y[alike]), self._detector.zoom
        if before and before.misfit(usual - log(zoom)) < _MAIN_MISFIT:
            reach = text.grown(0.3 * size, self.page)
            if reach.grown(0, before.window) == reach:
                return None
        if text.area * (TARGET_SIZE / size) ** 2 > _DEAR_AREA:  # Too long a pass to risk having to repeat it.
            size = self._sampled_size(only(self._writing, alike), size)
            text = text.grown(0.05 * text.area**0.5, self.page)
        scale = TARGET_SIZE / size
        window = self.page if self.page.area * scale**2 < _CHEAP_AREA else text.grown(3 * size, self.page)
        # Few characters can afford a larger pass, and hundreds lose little in a smaller one.
        cost = window.area * scale**2 / _CHEAP_AREA
        tightly_cut = size > 0.6 * min(self.page[2:])
        return self._run(window, zoom * scale * min(max(cost**-0.2, 0.78), 1.25), _MARGIN * tightly_cut)

    def _sampled_size(self, text: Writing, size: float) -> float:
        """A survey underrates very small writing, and a few short passes get its size right."""
        samples = []
        for index in evenly(len(text.x), 7)[1:-1]:
            window = Window.around(text.x[[index]], text.y[[index]]).grown(6 * size, self.page)
            samples.append(Pass.run(self._detector.network, self._pyramid, window, TARGET_SIZE / size, None).writing)
        seen = joined(samples or [text])
        return exp(densest(seen.sizes, seen.areas, 0.25)) if len(seen.sizes) else size

    def pass_for_one_character(self) -> Pass:
        """Where a survey saw no writing. One character that fills the picture is the easiest to overlook."""
        return self._run(self.page, 1.4 * TARGET_SIZE / max(self.page[2:]), _MARGIN)

    def pass_over_other_text(self) -> None:
        most = _MOST_PASSES * min(max(self.page[2:]) / min(self.page[2:]), 10)
        while len(self.passes) < most and (uncovered := self._uncovered()):
            self._run(uncovered[0], 0.8 * TARGET_SIZE / uncovered[1])

    def _uncovered(self) -> tuple[Window, float] | None:
        """The place and size of the most writing that no pass has suited yet."""
        waiting = only(self._writing, (self._best_misfits > _OTHER_MISFIT) & (self._writing.sizes > _SMALLEST))
        while len(waiting.sizes):
            size = exp(usual := densest(waiting.sizes, waiting.areas, 0.25))
            alike = np.flatnonzero(np.abs(waiting.sizes - usual) < 0.5)
            for axis in (waiting.x, waiting.y):  # A signature at each side is cheaper as two windows than as one.
                groups = groups_by_gaps(axis[alike], 5 * size)
                alike = alike[groups == np.bincount(groups, waiting.areas[alike]).argmax()]
            if waiting.areas[alike].sum() > 0.8 * size**2:
                return Window.around(waiting.x[alike], waiting.y[alike]).grown(2 * size, self.page), size
            (rest := np.ones(len(waiting.sizes), bool))[alike] = False
            waiting = only(waiting, rest)
        return None


def _best_misfits(passes: Sequence[Pass], found: Writing | Peaks) -> Floats:
    """For each point, the misfit of the pass that suited it best."""
    best = np.full(len(found.x), np.inf, np.float32)
    for it in passes:
        np.minimum(best, it.misfit(found.sizes), out=best, where=it.window.covers(found.x, found.y))
    return best


def _best_peaks(passes: Sequence[Pass], page: Window) -> Peaks:
    """What all the passes found, each thing once."""
    peaks = joined([tile for it in passes for tile in it.peaks])
    misfits = np.concatenate([it.misfit(tile.sizes) for it in passes for tile in it.peaks])
    peaks = peaks._replace(boxes=clip(peaks.boxes, page.right, page.bottom))
    suited = peaks.is_stamp | (misfits < _best_misfits(passes, peaks) + _NEAR_TIE)
    kept = suited & (peaks.sizes >= _SMALLEST) & (extents(peaks.boxes) >= 1).all(axis=1)
    peaks = only(peaks, kept)
    return only(peaks, _survivors(peaks, ranks=peaks.certainty - 0.3 * misfits[kept]))


def _believed(peaks: Peaks, least: float, page: Window) -> Peaks:
    """Those that are sure enough, or else a character that fills the picture."""
    sure, filling = peaks.certainty > least, ~peaks.is_stamp & (areas(peaks.boxes) > FILLING * page.area)
    if (sure & ~peaks.is_stamp & ~filling).any():
        return only(peaks, sure)
    # Its strokes run to the picture's edge, and the network stops a little short of that.
    near = filling[:, None] & (np.abs(peaks.boxes - page) < _SNAP * np.tile(extents(peaks.boxes), 2))
    return only(peaks._replace(boxes=np.where(near, page, peaks.boxes)), sure | filling)


def _survivors(peaks: Peaks, ranks: Floats) -> Flags:
    """Of boxes of one kind that mostly cover one another, the highest in rank."""
    first, second = overlapping_pairs(peaks.boxes)
    area, shared = areas(peaks.boxes), shared_areas(peaks.boxes[first], peaks.boxes[second])
    rivals = (shared > _COVERED * np.minimum(area[first], area[second])) & (
        peaks.is_stamp[first] == peaks.is_stamp[second]
    )
    pairs = np.stack([first, second], axis=1)[rivals]
    pairs = np.take_along_axis(pairs, np.argsort(-ranks[pairs], axis=1, kind="stable"), axis=1)
    alive = np.ones(len(ranks), bool)
    for winner, loser in pairs[np.argsort(-ranks[pairs[:, 0]], kind="stable")].tolist():
        if alive[winner]:
            alive[loser] = False
    return alive
