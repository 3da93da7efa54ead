"""The recogniser: a residual network with a cosine head over all the forms that it knows."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from wuti.document.scripts import SCRIPTS
from wuti.stages.recognize.candidates import TOP
from wuti.training.networks import Residual, convolution

_SCALE = 26.0


class Size(NamedTuple):
    widths: tuple[int, int, int, int]
    depths: tuple[int, int, int]
    """The residual blocks at 12, 6 and 3 pixels."""
    hidden: int
    embedding: int


SMALL = Size((16, 40, 96, 160), (1, 1, 0), 384, 256)
"""About 17 million multiplications a crop: what a CPU can train in a few hours."""
STANDARD = Size((24, 48, 128, 256), (1, 2, 1), 768, 512)
TEACHER = Size((64, 128, 256, 512), (2, 4, 2), 1536, 512)


def levelled(crops: Tensor) -> Tensor:
    """At one contrast, with the ink lighter than the ground. Ink lies in the middle, and is the rarer tone."""
    centred = crops - crops.mean(dim=(2, 3), keepdim=True)
    centred = centred / ((centred * centred).mean(dim=(2, 3), keepdim=True) + 4).sqrt()
    middle = centred[:, :, 3:-3, 3:-3].mean(dim=(2, 3), keepdim=True)
    skew = (centred * centred * centred).mean(dim=(2, 3), keepdim=True)
    return centred * torch.where(12 * middle + skew > 0, 1.0, -1.0)


class RecognizerNetwork(nn.Module):
    """From grey crops and their scripts' scores to logits."""

    def __init__(self, classes: int, size: Size) -> None:
        super().__init__()
        widths, depths, hidden, embedding = size
        layers: list[nn.Module] = [convolution(1, widths[0], 2, kernel=4)]
        for before, width, depth in zip(widths, widths[1:], depths, strict=False):
            layers += [convolution(before, width, 2), *(Residual(width) for _ in range(depth))]
        self.body = nn.Sequential(*layers)
        self.gather = nn.Sequential(nn.Conv2d(widths[-1], hidden, 3, bias=False), nn.BatchNorm2d(hidden))
        self.head_script = nn.Linear(len(SCRIPTS), hidden)
        self.embed = nn.Sequential(nn.Conv2d(hidden, embedding, 1, bias=False), nn.BatchNorm2d(embedding))
        self.prototypes = nn.Parameter(0.2 * torch.randn(classes, embedding))

    def embedding(self, crops: Tensor, scripts: Tensor) -> Tensor:
        hidden = self.gather(self.body(levelled(crops))) + self.head_script(scripts)[:, :, None, None]
        return functional.normalize(self.embed(hidden.relu()).flatten(1).float())

    def forward(self, crops: Tensor, scripts: Tensor) -> Tensor:
        return functional.linear(self.embedding(crops, scripts), _SCALE * functional.normalize(self.prototypes))


class BestClasses(nn.Module):
    """What is shipped: for each crop, the log probabilities of its best classes, and their numbers."""

    def __init__(self, network: RecognizerNetwork) -> None:
        super().__init__()
        self.network = network
        self.classify = nn.Linear(*network.prototypes.shape[::-1])
        self.classify.weight = nn.Parameter(_SCALE * functional.normalize(network.prototypes.detach()))
        self.classify.bias = nn.Parameter(torch.zeros_like(network.prototypes[:, 0]))

    def forward(self, crops: Tensor, scripts: Tensor) -> Tensor:
        scores, classes = self.classify(self.network.embedding(crops, scripts)).log_softmax(dim=1).topk(TOP)
        return torch.stack([scores, classes.float()], dim=1)
