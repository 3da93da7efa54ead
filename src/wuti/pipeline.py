"""The list of stages, and one page's way through it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wuti.document.arrays import Pixels
from wuti.document.boxes import centres
from wuti.document.direction import Direction
from wuti.document.methods import Method, Segmentation
from wuti.document.page import PageRecord
from wuti.document.results import PageResult, Status
from wuti.io.sources import PageSource
from wuti.models.folder import Model, load_model
from wuti.models.settings import Calibration
from wuti.papers.projection import segment_by_projection
from wuti.stages import Stage
from wuti.stages.aggregate import Aggregate
from wuti.stages.classify.neural import NeuralClassifier
from wuti.stages.deskew import deskew
from wuti.stages.detect.detector import Detector
from wuti.stages.filter import keep_calligraphy
from wuti.stages.layout.lines import lay_out
from wuti.stages.orient import Orient

if TYPE_CHECKING:
    from wuti.stages.recognize.known_texts import TextPaths


@dataclass(frozen=True)
class Pipeline:
    model: Model
    folder: Path | None
    direction: Direction
    segmenter: Stage
    calibration: Calibration
    classical: Stage | None = None
    """A paper's classifier. The network still tells calligraphy from print and chance marks."""
    recognize: Stage | None = None

    @property
    def stages(self) -> list[Stage]:
        stages: list[Stage | None] = [
            self.segmenter,
            deskew,
            Orient(self.model.orientation_network),
            NeuralClassifier(self.model.classifier),
            lay_out,
            keep_calligraphy,
            self.recognize,
            self.classical,
            Aggregate(self.calibration),
        ]
        return [stage for stage in stages if stage]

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
        finder = Detector(model.detector) if Segmentation(segmenter) == Segmentation.DETECTOR else segment_by_projection
        neural = cls(model, folder and folder.absolute(), direction, finder, model.settings.calibration)
        if method == Method.NEURAL:
            return neural
        from wuti.papers.classical import ClassicalClassifier  # Brings scikit-image, which is slow to import.

        classical = ClassicalClassifier.load(method, neural.folder)
        return replace(neural, classical=classical, calibration=classical.calibration)

    def reading(self, text: "TextPaths | None" = None, simplified: bool = False) -> "Pipeline":
        """The same, and it reads the text too. `text` names files of known texts."""
        from wuti.stages.recognize.known_texts import load_texts
        from wuti.stages.recognize.recognizer import load_recognizer
        from wuti.stages.recognize.stage import Recognize

        return replace(self, recognize=Recognize(load_recognizer(self.folder), load_texts(text), simplified))

    def failed(self, source: PageSource, cause: str) -> PageResult:
        text = "" if self.recognize else None
        return PageResult(source=source.name, page=source.page, status=Status.ERROR, error=cause, text=text)

    def run(self, source: PageSource, region: Sequence[int] | None = None) -> PageRecord:
        """With a region, only what lies in it, but the result's boxes are still on the whole page."""
        page = self._run(picture := source.decode(), source, region)
        if region and not page.result.script:
            return self._within(self._run(picture, source), region) or page
        return page

    def _run(
        self, picture: Pixels, source: PageSource, region: Sequence[int] | None = None, rotation: int = 0
    ) -> PageRecord:
        page = replace(PageRecord.of(picture, source.name, source.page, rotation, region), direction=self.direction)
        for stage in self.stages:
            page = stage(page)
            if page.suggested_rotation:  # The page goes on as it lies only if it has no calligraphy when turned.
                if (turned := self._run(picture, source, region, page.suggested_rotation)).result.script:
                    return turned
                page = replace(page, suggested_rotation=0)
        return page

    def _within(self, whole: PageRecord, region: Sequence[int]) -> PageRecord | None:
        """A character or two that are doubtful when cut out alone may be plain among their neighbours."""
        middles = centres(whole.result.characters.boxes)
        inside = np.flatnonzero(((middles >= region[:2]) & (middles < region[2:])).all(axis=1))
        if not (found := whole.characters[inside]):
            return None
        one_line = replace(found, line=np.zeros(len(found), int), main=np.ones(len(found), bool))
        return Aggregate(self.calibration)(replace(whole, characters=one_line, stamps=whole.stamps[:0]))
