"""One page, end to end."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wuti.arrays import Boxes, Floats, Pixels
from wuti.classify.neural import NeuralClassifier
from wuti.errors import ImageError
from wuti.images.pixels import to_grey
from wuti.layout.detector import Detector
from wuti.layout.direction import Direction
from wuti.layout.finds import Finds, Segmenter
from wuti.layout.lines import Line, find_lines
from wuti.layout.projection import segment_by_projection
from wuti.layout.sections import script_groups, section_numbers
from wuti.layout.tilt import upright
from wuti.methods import Method, Segmentation
from wuti.models.folder import load_model
from wuti.models.settings import Calibration
from wuti.pipeline.judging import judge_page
from wuti.pipeline.screening import calligraphy
from wuti.results import Characters, PageResult, Status

Classifier = Callable[[Pixels, Boxes], Floats]
"""What the three methods share: from a grey page and boxes to a row of five scores for each."""


@dataclass(frozen=True)
class PageReader:
    segmenter: Segmenter
    screener: NeuralClassifier
    """Tells calligraphy from print and chance marks, whichever method then names its script."""
    classifier: Classifier
    calibration: Calibration
    direction: Direction
    folder: Path | None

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
        finder = Detector(model.detector) if Segmentation(segmenter) == Segmentation.DETECTOR else segment_by_projection
        neural = NeuralClassifier(model.classifier)
        if method == Method.NEURAL:
            return cls(finder, neural, neural, model.settings.calibration, direction, folder)
        from wuti.classify.classical import ClassicalClassifier  # Brings scikit-image, which is slow to import.

        classical = ClassicalClassifier.load(method, folder)
        return cls(finder, neural, classical, classical.calibration, direction, folder)

    def read(self, picture: Pixels, source: str = "", page: int = 1) -> PageResult:
        blank = PageResult(
            source=source, page=page, status=Status.NO_CALLIGRAPHY, width=picture.shape[1], height=picture.shape[0]
        )
        finds = self.segmenter(picture)
        grey, boxes = upright(to_grey(picture), finds)
        scores, written = self.screener.assess(grey, boxes)
        lines = find_lines(finds, self.direction)
        kept = calligraphy(picture, finds, lines, scores, written)
        if not kept.all():
            finds, boxes, scores = finds.only(kept), boxes[kept], scores[kept]
            lines = find_lines(finds, self.direction)
        if self.classifier is not self.screener:
            scores = self.classifier(grey, boxes)
        return self._describe(blank, finds, lines, scores) if lines else blank

    def read_region(self, picture: Pixels, source: str, page: int, region: Sequence[int]) -> PageResult:
        """Only what lies in a box, but in the coordinates of the whole page."""
        x0, y0, x1, y1 = region
        if not (part := picture[y0:y1, x0:x1]).size:
            raise ImageError("the region holds none of the page")
        result, shift = self.read(np.ascontiguousarray(part), source, page), np.array([x0, y0, x0, y0])
        return replace(
            result,
            width=picture.shape[1],
            height=picture.shape[0],
            sections=tuple(replace(it, box=tuple((it.box + shift).tolist())) for it in result.sections),
            characters=replace(result.characters, boxes=result.characters.boxes + shift),
            stamps=tuple(tuple((stamp + shift).tolist()) for stamp in result.stamps),
        )

    def score(self, picture: Pixels, boxes: Boxes) -> Floats:
        """The scores of boxes that are given, not found."""
        return self.classifier(*upright(to_grey(picture), Finds.given(boxes)))

    def _describe(self, blank: PageResult, finds: Finds, lines: list[Line], scores: Floats) -> PageResult:
        line_is_main = np.array([line.main for line in lines])
        line_groups = np.zeros(len(lines), int)
        for main in np.unique(line_is_main).tolist():
            peers = [line for line in lines if line.main == main]
            line_groups[line_is_main == main] = line_groups.max() + 1 + script_groups(peers, scores)
        order = np.concatenate([line.members for line in lines])
        line_of = np.repeat(np.arange(len(lines)), [len(line.members) for line in lines])
        characters = Characters(
            boxes=_whole_pixels(finds.boxes[order]),
            sections=section_numbers(lines, line_groups)[line_of],
            lines=line_of + 1,
            main=line_is_main[line_of],
            scores=scores[order],
        )
        stamped = replace(blank, stamps=tuple(map(tuple, _whole_pixels(finds.stamps).tolist())))
        return judge_page(stamped, characters, line_groups[line_of], self.calibration)


def _whole_pixels(boxes: Boxes) -> Boxes:
    return np.floor(boxes + 0.5).astype(int)
