"""The network that names the script of single characters."""

from dataclasses import dataclass, replace

import numpy as np

from wuti.document.arrays import log_softmax
from wuti.document.page import PageRecord
from wuti.document.scripts import SCRIPTS
from wuti.models.runtime import Network
from wuti.stages.classify.crops import crop_logits


@dataclass(frozen=True)
class NeuralClassifier:
    network: Network
    """Gives a crop a logit for each script, and then one for "not calligraphy"."""

    def __call__(self, page: PageRecord) -> PageRecord:
        logits = crop_logits(self.network, page.deskewed, page.deskewed_boxes, len(SCRIPTS) + 1)
        scores, calligraphy = np.exp(log_softmax(logits[:, :-1])), 1 - np.exp(log_softmax(logits)[:, -1])
        return replace(page, characters=replace(page.characters, scores=scores, calligraphy=calligraphy))
