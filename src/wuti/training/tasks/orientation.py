"""What the orientation network learns: which way up a character is."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from wuti.training.loop import Samples, Task
from wuti.training.networks import ClassifierNetwork
from wuti.training.samples import NOT_CALLIGRAPHY
from wuti.training.synthesis.chance import Rng

_TURNS = 4


class OrientationTask:
    """The classifier's own samples, each turned four ways. The answer is the clockwise quarter turns that right it."""

    batch_size = 128
    rate = 0.02
    decay = 0.02

    def __init__(self, crops: Task) -> None:
        self._crops = crops

    def network(self) -> nn.Module:
        return ClassifierNetwork(_TURNS)

    def samples(self, rng: Rng, count: int) -> tuple[Samples, Samples]:
        (crops,), (labels,) = self._crops.samples(rng, count // _TURNS)
        turned = torch.cat([crops.rot90(turns, (2, 3)) for turns in range(_TURNS)])
        # What is no calligraphy points nowhere.
        other = labels[:, [NOT_CALLIGRAPHY]].repeat(_TURNS, 1)
        return (turned,), (torch.eye(_TURNS).repeat_interleave(len(crops), dim=0) * (1 - other) + other / _TURNS,)

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return functional.cross_entropy(outputs, targets, label_smoothing=0.02)
