"""The corpus's training pages with model-labelled boxes, ready to draw samples from."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from wuti.corpus.pages import CorpusPage
from wuti.document.arrays import Boxes, Floats, Pixels
from wuti.io.pixels import to_grey
from wuti.io.scaling import resize
from wuti.training.labelling import PageBoxes
from wuti.training.samples import NOT_CALLIGRAPHY, Sample, class_of
from wuti.training.synthesis.chance import Rng, one_of

_LARGEST_CHARACTER = 90
_LEAST_CLARITY = 0.6
_SCRIPT_SHARES = (0.75, 0.8, 1.0, 1.1, 1.05, 0.03)


class RealPages:
    def __init__(self, labelled: Iterable[tuple[CorpusPage, PageBoxes]]) -> None:
        self._samples: list[Sample] = []
        self._crops: list[tuple[Pixels, Boxes, Floats]] = []
        pages, counts, clear = [], [], []
        for page, found in labelled:
            picture = page.picture()
            size = np.median(found.sizes[found.exemplary]) if found.exemplary.any() else 1
            scale = min(1.0, max(_LARGEST_CHARACTER / size, 256 / max(picture.shape)))
            picture, boxes = resize(picture, scale), found.boxes * scale
            # A close view takes its scale from the first box, which has to be of the main text.
            order = np.argsort(found.kinds, kind="stable")
            classes = np.full(len(order), class_of(page.script))
            self._samples.append(Sample(picture, boxes[order], found.kinds[order], found.sizes[order] * scale, classes))
            self._crops.append((to_grey(picture), boxes[found.exemplary], _target(page)))
            pages.append(page)
            counts.append(int(found.exemplary.sum()))
            clear.append(page.script is None or found.clarity > _LEAST_CLARITY)
        self._detector_weights = _shares(pages, np.array(clear, float), balance=0.5)
        self._classifier_weights = _shares(pages, np.minimum(counts, 120), balance=1)

    @property
    def usable(self) -> bool:
        return bool(self._detector_weights.any() and self._classifier_weights.any())

    def for_detector(self, rng: Rng) -> Sample:
        return one_of(rng, self._samples, self._detector_weights)

    def for_classifier(self, rng: Rng) -> tuple[Pixels, Boxes, Floats]:
        """A grey page, its boxes, and the scores that they should get."""
        return one_of(rng, self._crops, self._classifier_weights)


def _target(page: CorpusPage) -> Floats:
    target = np.zeros(NOT_CALLIGRAPHY + 1, np.float32)
    target[[class_of(page.script), class_of(page.also or page.script)]] = 1
    return target


def _shares(pages: list[CorpusPage], amounts: Floats, balance: float) -> Floats:
    """Each work counts by the square root of its amount. With `balance` 1, rare scripts count in full."""
    in_work: Counter[str] = Counter()
    for page, amount in zip(pages, amounts.tolist(), strict=True):
        in_work[page.work] += amount
    weights = amounts / np.sqrt([max(in_work[page.work], 1) for page in pages])
    classes = np.array([class_of(page.script) for page in pages])
    totals = np.maximum(np.bincount(classes, weights), 1)[classes]
    return np.asarray(weights * (np.array(_SCRIPT_SHARES)[classes] / totals) ** balance)
