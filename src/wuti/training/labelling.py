"""Model-labels the boxes of real pages, which the corpus labels only as wholes."""

import json
from dataclasses import dataclass, replace

import numpy as np

from wuti.corpus.pages import CorpusPage
from wuti.document.arrays import Boxes, Flags, Floats, Integers
from wuti.document.boxes import areas, extents, match_boxes
from wuti.document.detections import Line
from wuti.document.page import PageRecord
from wuti.document.scripts import SCRIPTS
from wuti.models.folder import Model
from wuti.stages.classify.neural import NeuralClassifier
from wuti.stages.detect.detector import Detector
from wuti.stages.filter import odd_ink, stamp_parts
from wuti.stages.layout.lines import find_lines
from wuti.stages.layout.sections import script_groups
from wuti.training.samples import Kind

_GLIMPSED, _BELIEVED = 0.17, 0.36


@dataclass(frozen=True)
class PageBoxes:
    boxes: Boxes
    kinds: Integers
    sizes: Floats
    exemplary: Flags
    """Which boxes take the page's label, as samples for the classifier."""

    @property
    def clarity(self) -> float:
        """The share of the marked area that is beyond doubt."""
        area = areas(self.boxes)
        return float(area[self.kinds <= Kind.INSCRIPTION].sum() / (area[self.kinds != Kind.STAMP].sum() + 1))

    def to_json(self) -> str:
        return json.dumps({name: array.tolist() for name, array in vars(self).items()})

    @classmethod
    def from_json(cls, text: str) -> "PageBoxes":
        boxes, kinds, sizes, exemplary = json.loads(text).values()
        return cls(
            np.array(boxes, float).reshape(-1, 4),
            np.array(kinds, int),
            np.array(sizes, float),
            np.array(exemplary, bool),
        )


def label_page(model: Model, page: CorpusPage) -> PageBoxes:
    """A box is believed where passes at two scales agree on it. Whatever else either glimpsed is unsure."""
    blank = PageRecord.of(picture := page.picture())
    passes = [Detector(model.detector, _GLIMPSED, zoom)(blank) for zoom in (1.15, 0.85)]
    (near, near_stamps), (far, far_stamps) = ((it.characters, it.stamps) for it in passes)
    if page.script is None:
        return PageBoxes(near.boxes, np.full(len(near.boxes), Kind.UNSURE), near.sizes, np.ones(len(near.boxes), bool))
    in_near, in_far = match_boxes(near.boxes, far.boxes, 0.6)
    believed = (near.certainty[in_near] + far.certainty[in_far]) / 2 > _BELIEVED
    in_near, in_far = in_near[believed], in_far[believed]
    detections = near[in_near]
    boxes = (detections.boxes + far.boxes[in_far]) / 2
    scored = NeuralClassifier(model.classifier)(replace(blank, characters=replace(detections, boxes=boxes))).characters
    scores, written = scored.scores, scored.calligraphy
    lines = find_lines(detections)
    kinds, sizes = np.zeros(len(boxes), int), detections.sizes.copy()
    for line in lines:
        # The page's label vouches for its main text; only what stands beside it may be print.
        calligraphy = written[line.members].mean()
        aside = Kind.INSCRIPTION if calligraphy > 0.6 else Kind.PRINT if calligraphy < 0.15 else Kind.UNSURE
        kinds[line.members] = Kind.MAIN if line.main and len(line.members) + 3 * calligraphy > 2.5 else aside
        if len(line.members) > 3:
            sizes[line.members] = np.median(extents(boxes[line.members]).mean(axis=1))
    red, faint = odd_ink(picture, boxes)
    kinds[red | faint] = Kind.UNSURE
    kinds[stamp_parts(red, scores)] = Kind.PRINT
    exemplary = _in_labelled_script(page, [line for line in lines if line.main], scores) & (kinds == Kind.MAIN)
    stamps = (
        near_stamps[match_boxes(near_stamps, Detector(model.detector)(blank).stamps, 0.5)[0]]
        if len(near_stamps)
        else near_stamps
    )
    doubts = np.vstack(
        [np.delete(near.boxes, in_near, axis=0), np.delete(far.boxes, in_far, axis=0), near_stamps, far_stamps]
    )
    rest = np.vstack([stamps, doubts])
    return PageBoxes(
        boxes=np.vstack([boxes, rest]),
        kinds=np.concatenate([kinds, np.repeat([Kind.STAMP, Kind.UNSURE], [len(stamps), len(doubts)])]),
        sizes=np.concatenate([sizes, extents(rest).mean(axis=1)]),
        exemplary=np.concatenate([exemplary, np.zeros(len(rest), bool)]),
    )


def _in_labelled_script(page: CorpusPage, lines: list[Line], scores: Floats) -> Flags:
    """A label covers one script of a page that holds two, and a few labels are plainly wrong."""
    chosen = np.zeros(len(scores), bool)
    if lines:
        groups = script_groups(lines, scores)
        fit = scores[:, [page.accepts(script) for script in SCRIPTS]].sum(axis=1)
        parts = [
            np.concatenate([lines[index].members for index in np.flatnonzero(groups == group)]) for group in set(groups)
        ]
        best = max(parts, key=lambda members: fit[members].mean())
        chosen[best] = fit[best].mean() > 0.08
    return chosen
