"""One page, end to end."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wuti.arrays import Boxes, Floats, Pixels
from wuti.boxes import areas, hull
from wuti.classify.neural import NeuralClassifier
from wuti.classify.verdicts import decide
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
from wuti.pipeline.screening import calligraphy
from wuti.results import Characters, PageResult, Role, Section, Status, Verdict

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
        # Sections that are not plainly in different scripts are judged together, and so agree.
        groups = line_groups[line_of]
        verdicts = {
            group: decide(characters.scores[groups == group], self.calibration) for group in set(groups.tolist())
        }
        firsts = np.unique(characters.sections, return_index=True)[1]
        sections = [_section(characters, first, verdicts[groups[first]]) for first in firsts]
        verdict = verdicts[int(np.bincount(groups, areas(characters.boxes) * characters.main).argmax())]
        return replace(
            blank,
            status=Status.OK,
            **vars(verdict),
            mixed=len({section.script for section in sections if section.role == Role.MAIN}) > 1,
            sections=tuple(sections),
            characters=characters,
            stamps=tuple(map(tuple, _whole_pixels(finds.stamps).tolist())),
        )


def _section(characters: Characters, first: int, verdict: Verdict) -> Section:
    assert verdict.script and verdict.confidence
    box = hull(characters.boxes[characters.sections == characters.sections[first]])
    return Section(tuple(box.tolist()), characters[first].role, verdict.script, verdict.confidence)


def _whole_pixels(boxes: Boxes) -> Boxes:
    return np.floor(boxes + 0.5).astype(int)
