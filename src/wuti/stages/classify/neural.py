"""The network that names the script of single characters."""

from dataclasses import dataclass

import numpy as np

from wuti.document.arrays import Boxes, Floats, Pixels, log_softmax
from wuti.document.scripts import SCRIPTS
from wuti.models.runtime import Network
from wuti.stages.classify.crops import cut_crops, network_input

_BATCH = 32


@dataclass(frozen=True)
class NeuralClassifier:
    network: Network

    def __call__(self, picture: Pixels, boxes: Boxes) -> Floats:
        return self.assess(picture, boxes)[0]

    def assess(self, picture: Pixels, boxes: Boxes) -> tuple[Floats, Floats]:
        """Each character's scores for the five scripts, and the chance that it is calligraphy at all."""
        logits = np.zeros((len(boxes), len(SCRIPTS) + 1))
        for start in range(0, len(boxes), _BATCH):
            batch = slice(start, start + _BATCH)
            logits[batch] = self.network(network_input(cut_crops(picture, boxes[batch])))
        return np.exp(log_softmax(logits[:, :-1])), 1 - np.exp(log_softmax(logits)[:, -1])
