"""Model-labels the characters of the training pages, by reading them with the known texts at hand."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from wuti.document.arrays import Floats, Integers, members_of
from wuti.document.scripts import SCRIPTS
from wuti.stages.recognize.candidates import candidates
from wuti.stages.recognize.decoding import Weights, decode, unless_changed, weigh
from wuti.text.language_model import LanguageModel
from wuti.text.library import Library
from wuti.training.loop import DEVICE, half_precision
from wuti.training.tasks.recognizer.datasets import PageCrops
from wuti.training.tasks.recognizer.network import BestClasses, RecognizerNetwork

_WEIGHTS = Weights(known=12.0)
"""The crops that teach most are those that the network gets wrong, so the known text counts for more than usual."""
_SURE, _WHOLE = 0.9, 0.2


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


def label_page(forms: Integers, language: LanguageModel, library: Library, outputs: Floats) -> Integers:
    """Two rows: each box's character in the known text, and as it is surely read. Both have 0 for none."""
    found = candidates(forms, outputs)
    evidence = weigh(found, language, _WEIGHTS)
    boxes, places, _ = library.find(evidence, language.frequencies(evidence.codes))
    known, written = np.zeros((2, len(outputs)), np.uint32)
    known[boxes], written[boxes] = library.codes[places], library.written[places]
    codes, chances = decode(evidence, unless_changed(known, found), language, _WEIGHTS, 1)
    best = codes[:, 0] * ((chances[:, 0] > _SURE) & (found.whole > _WHOLE))
    return np.stack([known, np.where(best == known, written, best)])
