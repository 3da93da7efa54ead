"""Fits the papers' methods on characters cut from training pages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wuti.corpus.crops import CropDataset
from wuti.corpus.pages import CorpusPage
from wuti.document.methods import Method
from wuti.papers.classical import ClassicalClassifier
from wuti.papers.descriptors.catalogue import DESCRIPTORS
from wuti.papers.traits import Norms, page_traits
from wuti.training.calibration import calibrate


def fit_classical(
    training: CropDataset, held: CropDataset, held_pages: Sequence[CorpusPage], seed: int, out: Path
) -> None:
    even = training.even_sample(np.random.default_rng(seed))
    for method in DESCRIPTORS:
        classifier = ClassicalClassifier.fit(method, even.features[method], even.scripts)
        scores = classifier.parameters.scores(held.features[method])
        calibration = calibrate(held_pages, [scores[held.pages == page] for page in range(len(held_pages))], seed)
        replace(classifier, calibration=calibration).save(out)
    pages, firsts = np.unique(training.pages, return_index=True)
    traits = np.array([page_traits(training.features[Method.STROKES][training.pages == page]) for page in pages])
    Norms.fit(traits, training.scripts[firsts]).save(out)
