"""Fits the papers' methods on characters cut from training pages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wuti.classify.classical import ClassicalClassifier
from wuti.classify.traits import Norms, page_traits
from wuti.corpus.cuttings import Cuttings
from wuti.corpus.pages import CorpusPage
from wuti.descriptors.catalogue import DESCRIPTORS
from wuti.methods import Method
from wuti.training.calibration import calibrate


def fit_classical(taught: Cuttings, held: Cuttings, held_pages: Sequence[CorpusPage], seed: int, out: Path) -> None:
    even = taught.even_sample(np.random.default_rng(seed))
    for method in DESCRIPTORS:
        classifier = ClassicalClassifier.fit(method, even.features[method], even.scripts)
        scores = classifier.parameters.scores(held.features[method])
        calibration = calibrate(held_pages, [scores[held.pages == page] for page in range(len(held_pages))], seed)
        replace(classifier, calibration=calibration).save(out)
    pages, firsts = np.unique(taught.pages, return_index=True)
    traits = np.array([page_traits(taught.features[Method.STROKES][taught.pages == page]) for page in pages])
    Norms.fit(traits, taught.scripts[firsts]).save(out)
