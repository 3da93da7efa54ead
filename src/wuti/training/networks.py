"""The networks. All are plain convolutions and ReLUs, which run fastest as int8 on a CPU."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from wuti.document.scripts import SCRIPTS
from wuti.stages.detect.maps import Channel

HAND_WIDTH = 128


def convolution(before: int, after: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(before, after, kernel, stride, (kernel - 1) // 2, bias=False),
        nn.BatchNorm2d(after),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(convolution(width, width), convolution(width, width))

    def forward(self, features: Tensor) -> Tensor:
        return torch.add(features, self.body(features))


class Merge(nn.Module):
    """Brings coarse context up to the next finer level."""

    def __init__(self, coarse: int, fine: int) -> None:
        super().__init__()
        self.narrow = convolution(coarse, fine, kernel=1)
        self.blend = convolution(fine, fine)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        merged: Tensor = self.blend(fine + functional.interpolate(self.narrow(coarse), scale_factor=2.0))
        return merged


class DetectorNetwork(nn.Module):
    """A U-shaped network from a colour picture to the maps of `Channel`, at a quarter of its size."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(convolution(3, 16, 2), convolution(16, 32, 2)),
                nn.Sequential(convolution(32, 48, 2), Residual(48)),
                nn.Sequential(convolution(48, 96, 2), Residual(96)),
                nn.Sequential(convolution(96, 128, 2), Residual(128)),
            ]
        )
        self.up = nn.ModuleList([Merge(128, 96), Merge(96, 48), Merge(48, 32)])
        self.head = nn.Conv2d(32, len(Channel), 1)
        # Most cells are no centre: starting there spares the first steps a huge loss.
        start = [-3.0 if channel <= Channel.STAMP else 0.0 for channel in Channel]
        self.head.bias = nn.Parameter(torch.tensor(start))

    def forward(self, pixels: Tensor) -> Tensor:
        levels = []
        for stage in self.down:
            pixels = stage(pixels)
            levels.append(pixels)
        features = levels.pop()
        for merge in self.up:
            features = merge(features, levels.pop())
        maps: Tensor = self.head(features)
        return maps


class ClassifierNetwork(nn.Module):
    """From one grey crop to logits for the five scripts and, last, for "not calligraphy". For orientation, four."""

    def __init__(self, outputs: int = len(SCRIPTS) + 1) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(1, 16, 2, kernel=4),
            convolution(16, 32, 2),
            convolution(32, 32),
            convolution(32, 64, 2),
            Residual(64),
            convolution(64, 128, 2),
            Residual(128),
        )
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(128, outputs))

    def forward(self, crops: Tensor) -> Tensor:
        logits: Tensor = self.head(self.body(crops).mean(dim=(2, 3)))
        return logits


class HandNetwork(nn.Module):
    """From one character's ink to a vector for its hand."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(convolution(1, 24, 2, kernel=4), convolution(24, 48, 2), convolution(48, 48))
        self.middle = nn.Sequential(convolution(48, 96, 2), Residual(96))
        self.coarse = nn.Sequential(convolution(96, 160, 2), Residual(160))
        self.head = nn.Sequential(nn.BatchNorm1d(48 + 96 + 160), nn.Dropout(0.1), nn.Linear(48 + 96 + 160, HAND_WIDTH))

    def forward(self, tiles: Tensor) -> Tensor:
        # A hand shows in the ends of strokes as much as in the build of a character, so every level is pooled.
        levels = [self.fine(tiles)]
        for stage in (self.middle, self.coarse):
            levels.append(stage(levels[-1]))
        vectors: Tensor = self.head(torch.cat([level.mean(dim=(2, 3)) for level in levels], dim=1))
        return vectors
