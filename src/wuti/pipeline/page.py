"""One page, end to end."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wuti.arrays import Boxes, Floats, Pixels
from wuti.boxes import centres
from wuti.classify.crops import cut_crops, network_input
from wuti.classify.neural import NeuralClassifier
from wuti.errors import ImageError
from wuti.images.sources import PageSource
from wuti.layout.detector import Detector
from wuti.layout.direction import Direction
from wuti.layout.finds import Finds, Segmenter
from wuti.layout.lines import Line, find_lines
from wuti.layout.projection import segment_by_projection
from wuti.layout.rotation import Bearing, bearing, turn, turned_back
from wuti.layout.sections import line_groups, section_numbers
from wuti.layout.tilt import set_upright, upright
from wuti.methods import Method, Segmentation
from wuti.models.folder import load_model
from wuti.models.runtime import Network
from wuti.models.settings import Calibration
from wuti.pipeline.judging import judge_page
from wuti.pipeline.parallel import Failure
from wuti.pipeline.screening import calligraphy
from wuti.results import Characters, PageResult, Status

Classifier = Callable[[Pixels, Boxes], Floats]
"""What the three methods share: from a page and boxes to a row of five scores for each."""


class _View(NamedTuple):
    """A page one way up."""

    picture: Pixels
    finds: Finds
    level: Pixels
    """The picture without its tilt. `boxes` are the finds on that."""
    boxes: Boxes
    bearing: Bearing


@dataclass(frozen=True)
class PageReader:
    segmenter: Segmenter
    screener: NeuralClassifier
    """Tells calligraphy from print and chance marks, whichever method then names its script."""
    classifier: Classifier
    calibration: Calibration
    direction: Direction
    folder: Path | None
    compass: Network | None

    @classmethod
    def from_folder(
        cls,
        path: str | os.PathLike[str] | None = None,
        direction: Direction | str = Direction.AUTO,
        method: Method | str = Method.NEURAL,
        segmenter: Segmentation | str = Segmentation.DETECTOR,
    ) -> "PageReader":
        folder, direction, method = None if path is None else Path(path), Direction(direction), Method(method)
        model = load_model(folder)
        folder = folder and folder.absolute()
        finder = Detector(model.detector) if Segmentation(segmenter) == Segmentation.DETECTOR else segment_by_projection
        neural = NeuralClassifier(model.classifier)
        if method == Method.NEURAL:
            return cls(finder, neural, neural, model.settings.calibration, direction, folder, model.compass)
        from wuti.classify.classical import ClassicalClassifier  # Brings scikit-image, which is slow to import.

        classical = ClassicalClassifier.load(method, folder)
        return cls(finder, neural, classical, classical.calibration, direction, folder, model.compass)

    def read(self, picture: Pixels, source: str = "", page: int = 1) -> PageResult:
        view = self._view(picture)
        if turns := view.bearing.turns:
            result = self._read(self._view(turn(picture, 90 * turns)), source, page)
            if result.script:
                return turned_back(result, turns)
        return self._read(view, source, page)

    def _view(self, picture: Pixels) -> _View:
        finds = self.segmenter(picture)
        level, boxes = upright(picture, finds)
        if not ((compass := self.compass) and len(boxes)):
            return _View(picture, finds, level, boxes, Bearing())
        clearest = boxes[np.argsort(-finds.certainty * finds.sizes, kind="stable")]
        way = bearing(lambda ranks: compass(network_input(cut_crops(level, clearest[ranks]))), len(boxes))
        return _View(picture, finds, level, boxes, way)

    def _read(self, view: _View, source: str, page: int) -> PageResult:
        picture, finds, level, boxes, way = view
        blank = PageResult(
            source=source, page=page, status=Status.NO_CALLIGRAPHY, width=picture.shape[1], height=picture.shape[0]
        )
        scores, written = self.screener.assess(level, boxes)
        lines = find_lines(finds, self.direction)
        kept = calligraphy(picture, finds, lines, scores, written, way.clarity)
        if not kept.all():
            finds, boxes, scores = finds.only(kept), boxes[kept], scores[kept]
            lines = find_lines(finds, self.direction)
        if self.classifier is not self.screener:
            scores = self.classifier(level, boxes)
        return self._describe(blank, finds, lines, scores) if lines else blank

    def read_region(self, picture: Pixels, source: str, page: int, region: Sequence[int]) -> PageResult:
        """Only what lies in a box, but in the coordinates of the whole page."""
        x0, y0, x1, y1 = region
        if not (part := picture[y0:y1, x0:x1]).size:
            raise ImageError("the region holds none of the page")
        result = self.read(np.ascontiguousarray(part), source, page).with_boxes(
            lambda boxes: np.add(boxes, (x0, y0, x0, y0))
        )
        if not result.script:
            result = self._within(self.read(picture, source, page), region) or result
        return replace(result, width=picture.shape[1], height=picture.shape[0])

    def _within(self, whole: PageResult, region: Sequence[int]) -> PageResult | None:
        """A character or two that are doubtful when cut out alone may be plain among their neighbours."""
        middles = centres(whole.characters.boxes)
        if not (inside := ((middles >= region[:2]) & (middles < region[2:])).all(axis=1)).any():
            return None
        alike = np.zeros(inside.sum(), int)
        part = Characters(whole.characters.boxes[inside], alike, alike + 1, alike == 0, whole.characters.scores[inside])
        return judge_page(replace(whole, stamps=()), part, alike, self.calibration)

    def score(self, picture: Pixels, boxes: Boxes, rotation: int) -> Floats:
        """The scores of boxes that are given, not found."""
        return self.classifier(*set_upright(picture, boxes, rotation))

    def _describe(self, blank: PageResult, finds: Finds, lines: list[Line], scores: Floats) -> PageResult:
        line_is_main = np.array([line.main for line in lines])
        groups = line_groups(lines, scores)
        order = np.concatenate([line.members for line in lines])
        line_of = np.repeat(np.arange(len(lines)), [len(line.members) for line in lines])
        characters = Characters(
            boxes=_whole_pixels(finds.boxes[order]),
            sections=section_numbers(lines, groups)[line_of],
            lines=line_of + 1,
            main=line_is_main[line_of],
            scores=scores[order],
        )
        stamped = replace(blank, stamps=tuple(map(tuple, _whole_pixels(finds.stamps).tolist())))
        return judge_page(stamped, characters, groups[line_of], self.calibration)


def failed_page(source: PageSource, failure: Failure) -> PageResult:
    return PageResult(source=source.name, page=source.page, status=Status.ERROR, error=failure.cause)


def _whole_pixels(boxes: Boxes) -> Boxes:
    return np.floor(boxes + 0.5).astype(int)
