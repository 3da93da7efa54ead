"""Fits the confidence to works that neither network was trained on."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np

from wuti.corpus.pages import CorpusPage
from wuti.document.arrays import Floats
from wuti.document.scripts import SCRIPTS
from wuti.models.settings import Calibration
from wuti.stages.aggregate import evidence, probabilities

SET_ASIDE = 0.12
_VOTERS = (1, 2, 4, 8, 16, None, None, None)
"""Pages are judged by so many random characters, and by all: short texts need a true confidence too."""
_DRAWS = 4


def set_aside(pages: Sequence[CorpusPage], seed: int) -> tuple[list[CorpusPage], list[CorpusPage]]:
    """Pages to learn from and pages to calibrate on: a share of each script's works, whole."""
    script_of = {page.work: page.script for page in pages}
    shuffled = sorted(script_of, key=lambda work: hashlib.sha256(f"{seed} {work}".encode()).digest())
    held: set[str] = set()
    for script in SCRIPTS:
        works = [work for work in shuffled if script_of[work] == script]
        held.update(works[: max(round(SET_ASIDE * len(works)), len(works) > 1)])
    return [page for page in pages if page.work not in held], [page for page in pages if page.work in held]


def calibrate(pages: Sequence[CorpusPage], scores: Sequence[Floats], seed: int) -> Calibration:
    """The calibration under which the labels are likeliest, with each work counted once."""
    rng = np.random.default_rng(seed)
    pages_in_work = Counter(page.work for page in pages)
    works_in_script = Counter(script for script, _ in {(page.script, page.work) for page in pages})
    trials = []
    for page, characters in zip(pages, scores, strict=True):
        # Between the corpus's own mix of scripts and an even one, where five works would decide too much.
        weight = 1 / pages_in_work[page.work] / works_in_script[page.script] ** 0.5
        for voters in _VOTERS * _DRAWS if len(characters) else ():
            chosen = rng.permutation(characters)[:voters]
            trials.append((evidence(chosen), [len(chosen)], [page.accepts(script) for script in SCRIPTS], weight))
    if not trials:
        return Calibration()
    evidences, counts, accepted, weights = map(np.array, zip(*trials, strict=True))

    def surprise(calibration: Calibration) -> float:
        right = (probabilities(evidences, counts, calibration) * accepted).sum(axis=1)
        return float(-np.average(np.log(right), weights=weights))

    # Each range stops short of the bold end, which a small, easy set of works would otherwise choose.
    grid = product(np.arange(0.5, 2.01, 0.05), np.arange(0.15, 1.01, 0.05), (0.005, 0.01, 0.02, 0.04))
    return min((Calibration(*(round(float(value), 3) for value in values)) for values in grid), key=surprise)
