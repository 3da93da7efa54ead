"""The two papers' methods, ready to score the characters of a page."""

from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from wuti.document.arrays import Boxes, Floats, Integers, Pixels
from wuti.document.methods import Method
from wuti.io.ink import cut_patches
from wuti.models.arrays import load_arrays, save_arrays
from wuti.models.settings import Calibration
from wuti.papers.bayes import Gaussians
from wuti.papers.descriptors.catalogue import DESCRIPTORS, describe
from wuti.papers.svms import SVMs

_CLASSIFIERS: dict[Method, type[Gaussians] | type[SVMs]] = {Method.STROKES: Gaussians, Method.STRUCTURE: SVMs}


@dataclass(frozen=True)
class ClassicalClassifier:
    method: Method
    parameters: Gaussians | SVMs
    calibration: Calibration

    def __call__(self, grey: Pixels, boxes: Boxes) -> Floats:
        return self.parameters.scores(describe(cut_patches(grey, boxes), DESCRIPTORS[self.method])[0])

    @classmethod
    def fit(cls, method: Method, features: Floats, scripts: Integers) -> Self:
        return cls(method, _CLASSIFIERS[method].fit(features, scripts), Calibration())

    def save(self, folder: Path) -> None:
        save_arrays(folder, self.method, vars(self.parameters) | {"calibration": np.array(astuple(self.calibration))})

    @classmethod
    def load(cls, method: Method, folder: Path | None) -> Self:
        kind = _CLASSIFIERS[method]
        calibration, *parameters = load_arrays(folder, method, "calibration", *(field.name for field in fields(kind)))
        return cls(method, kind(*parameters), Calibration(*calibration.tolist()))
