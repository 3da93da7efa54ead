"""Model-labels the characters of the training pages, by reading them with the known texts at hand."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from wuti.document.arrays import Floats, Integers, members_of
from wuti.document.scripts import SCRIPTS
from wuti.stages.recognize.candidates import Candidates, candidates
from wuti.stages.recognize.decoding import Weights, decode, unless_changed, weigh
from wuti.text.language_model import LanguageModel
from wuti.text.library import Library
from wuti.text.matching import Evidence
from wuti.text.variants import fold
from wuti.training.loop import DEVICE, half_precision
from wuti.training.tasks.recognizer.datasets import PageCrops
from wuti.training.tasks.recognizer.network import BestClasses, RecognizerNetwork

_WEIGHTS = Weights(known=12.0)
"""The crops that teach most are those that the network gets wrong, so the known text counts for more than usual."""
_SURE, _WHOLE, _NEAR = 0.9, 0.2, 2


@torch.no_grad()
def page_outputs(network: RecognizerNetwork, pages: PageCrops) -> Iterator[Floats]:
    best = BestClasses(network).to(DEVICE).eval()
    crops, scripts = (
        torch.from_numpy(pages.crops[:, None]),
        functional.one_hot(torch.tensor(pages.scripts), len(SCRIPTS)),
    )
    with half_precision():
        outputs = [
            best(*(it.to(DEVICE).float() for it in batch))
            for batch in zip(torch.split(crops, 1024), torch.split(scripts, 1024), strict=True)
        ]
    joined = torch.cat(outputs).cpu().numpy()
    return (joined[rows] for rows in members_of(pages.pages))


def trusted_text(found: Candidates, evidence: Evidence, language: LanguageModel, library: Library) -> Integers:
    """Each box's character in a known text, as it is written there, or 0.

    An alignment runs on through a few wrong boxes. So a box that does not look like its character is trusted only
    between near neighbours that do, with no box or character left out between them.
    """
    boxes, places, gains = library.find(evidence, language.frequencies(evidence.codes))
    offsets = np.full(len(found.codes) + 2 * _NEAR, np.nan)
    offsets[boxes + _NEAR] = np.where(gains > 0, places - boxes, np.nan)
    anchored = offsets[boxes[:, None] + np.arange(2 * _NEAR + 1)] == (places - boxes)[:, None]
    trusted = anchored[:, : _NEAR + 1].any(axis=1) & anchored[:, _NEAR:].any(axis=1)
    written = np.zeros(len(found.codes), np.uint32)
    written[boxes] = library.written[places] * trusted
    return np.where(unless_changed(fold(written), found) > 0, written, 0)


def label_page(forms: Integers, language: LanguageModel, library: Library, outputs: Floats) -> Integers:
    """Each box's character where it is surely read, and else 0."""
    found = candidates(forms, outputs)
    evidence = weigh(found, language, _WEIGHTS)
    known = fold(written := trusted_text(found, evidence, language, library))
    codes, chances = decode(evidence, known, language, _WEIGHTS, 1)
    best = codes[:, 0] * ((chances[:, 0] > _SURE) & (found.whole > _WHOLE))
    return np.where(best == known, written, best)
