"""The two papers' methods, as a stage that replaces the network's scores."""

from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path
from typing import Self

import numpy as np

from wuti.document.arrays import Floats, Integers
from wuti.document.methods import Method
from wuti.document.page import PageRecord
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

    def __call__(self, page: PageRecord) -> PageRecord:
        (features,) = describe(cut_patches(page.deskewed, page.deskewed_boxes), DESCRIPTORS[self.method])
        return replace(page, characters=replace(page.characters, scores=self.parameters.scores(features)))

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
