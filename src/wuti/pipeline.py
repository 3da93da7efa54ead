"""One page, end to end."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wuti.document.arrays import Boxes, Floats, Pixels
from wuti.document.boxes import centres
from wuti.document.detections import Detections, Segmenter
from wuti.document.direction import Direction
from wuti.document.errors import ImageError
from wuti.document.methods import Method, Segmentation
from wuti.document.results import Characters, PageResult, Status
from wuti.models.folder import load_model
from wuti.models.runtime import Network
from wuti.models.settings import Calibration
from wuti.papers.projection import segment_by_projection
from wuti.stages.aggregate import aggregate_page
from wuti.stages.classify.crops import cut_crops, network_input
from wuti.stages.classify.neural import NeuralClassifier
from wuti.stages.deskew import set_upright, upright
from wuti.stages.detect.detector import Detector
from wuti.stages.filter import calligraphy
from wuti.stages.layout.lines import Line, find_lines
from wuti.stages.layout.sections import line_groups, section_numbers
from wuti.stages.orient import Orientation, orientation, turn, turned_back

Classifier = Callable[[Pixels, Boxes], Floats]
"""What the three methods share: from a page and boxes to a row of five scores for each."""


class _View(NamedTuple):
    """A page one way up."""

    picture: Pixels
    detections: Detections
    level: Pixels
    """The picture without its tilt. `boxes` are the finds on that."""
    boxes: Boxes
    orientation: Orientation


@dataclass(frozen=True)
class Pipeline:
    segmenter: Segmenter
    screener: NeuralClassifier
    """Tells calligraphy from print and chance marks, whichever method then names its script."""
    classifier: Classifier
    calibration: Calibration
    direction: Direction
    folder: Path | None
    orientation_network: Network | None

    @classmethod
    def from_folder(
        cls,
        path: str | os.PathLike[str] | None = None,
        direction: Direction | str = Direction.AUTO,
        method: Method | str = Method.NEURAL,
        segmenter: Segmentation | str = Segmentation.DETECTOR,
    ) -> "Pipeline":
        folder, direction, method = None if path is None else Path(path), Direction(direction), Method(method)
        model = load_model(folder)
        folder = folder and folder.absolute()
        finder = Detector(model.detector) if Segmentation(segmenter) == Segmentation.DETECTOR else segment_by_projection
        neural = NeuralClassifier(model.classifier)
        if method == Method.NEURAL:
            return cls(finder, neural, neural, model.settings.calibration, direction, folder, model.orientation_network)
        from wuti.papers.classical import ClassicalClassifier  # Brings scikit-image, which is slow to import.

        classical = ClassicalClassifier.load(method, folder)
        return cls(finder, neural, classical, classical.calibration, direction, folder, model.orientation_network)

    def run(self, picture: Pixels, source: str = "", page: int = 1) -> PageResult:
        view = self._view(picture)
        if turns := view.orientation.turns:
            result = self._finish(self._view(turn(picture, 90 * turns)), source, page)
            if result.script:
                return turned_back(result, turns)
        return self._finish(view, source, page)

    def _view(self, picture: Pixels) -> _View:
        detections = self.segmenter(picture)
        level, boxes = upright(picture, detections)
        if not ((orientation_network := self.orientation_network) and len(boxes)):
            return _View(picture, detections, level, boxes, Orientation())
        clearest = boxes[np.argsort(-detections.certainty * detections.sizes, kind="stable")]
        way = orientation(
            lambda ranks: orientation_network(network_input(cut_crops(level, clearest[ranks]))), len(boxes)
        )
        return _View(picture, detections, level, boxes, way)

    def _finish(self, view: _View, source: str, page: int) -> PageResult:
        picture, detections, level, boxes, way = view
        blank = PageResult(
            source=source, page=page, status=Status.NO_CALLIGRAPHY, width=picture.shape[1], height=picture.shape[0]
        )
        scores, written = self.screener.assess(level, boxes)
        lines = find_lines(detections, self.direction)
        kept = calligraphy(picture, detections, lines, scores, written, way.clarity)
        if not kept.all():
            detections, boxes, scores = detections.only(kept), boxes[kept], scores[kept]
            lines = find_lines(detections, self.direction)
        if self.classifier is not self.screener:
            scores = self.classifier(level, boxes)
        return self._describe(blank, detections, lines, scores) if lines else blank

    def run_region(self, picture: Pixels, source: str, page: int, region: Sequence[int]) -> PageResult:
        """Only what lies in a box, but in the coordinates of the whole page."""
        x0, y0, x1, y1 = region
        if not (part := picture[y0:y1, x0:x1]).size:
            raise ImageError("the region holds none of the page")
        result = self.run(np.ascontiguousarray(part), source, page).with_boxes(
            lambda boxes: np.add(boxes, (x0, y0, x0, y0))
        )
        if not result.script:
            result = self._within(self.run(picture, source, page), region) or result
        return replace(result, width=picture.shape[1], height=picture.shape[0])

    def _within(self, whole: PageResult, region: Sequence[int]) -> PageResult | None:
        """A character or two that are doubtful when cut out alone may be plain among their neighbours."""
        middles = centres(whole.characters.boxes)
        if not (inside := ((middles >= region[:2]) & (middles < region[2:])).all(axis=1)).any():
            return None
        alike = np.zeros(inside.sum(), int)
        part = Characters(whole.characters.boxes[inside], alike, alike + 1, alike == 0, whole.characters.scores[inside])
        return aggregate_page(replace(whole, stamps=()), part, alike, self.calibration)

    def score(self, picture: Pixels, boxes: Boxes, rotation: int) -> Floats:
        """The scores of boxes that are given, not found."""
        return self.classifier(*set_upright(picture, boxes, rotation))

    def _describe(self, blank: PageResult, detections: Detections, lines: list[Line], scores: Floats) -> PageResult:
        line_is_main = np.array([line.main for line in lines])
        groups = line_groups(lines, scores)
        order = np.concatenate([line.members for line in lines])
        line_of = np.repeat(np.arange(len(lines)), [len(line.members) for line in lines])
        characters = Characters(
            boxes=_whole_pixels(detections.boxes[order]),
            sections=section_numbers(lines, groups)[line_of],
            lines=line_of + 1,
            main=line_is_main[line_of],
            scores=scores[order],
        )
        stamped = replace(blank, stamps=tuple(map(tuple, _whole_pixels(detections.stamps).tolist())))
        return aggregate_page(stamped, characters, groups[line_of], self.calibration)


def _whole_pixels(boxes: Boxes) -> Boxes:
    return np.floor(boxes + 0.5).astype(int)
