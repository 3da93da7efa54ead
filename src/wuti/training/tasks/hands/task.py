"""What the hand network learns: to name the hand of one character, and of a few taken together."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wuti.document.arrays import Floats, Pixels
from wuti.hands.tiles import network_input
from wuti.io.ink import MASK_SIDE
from wuti.training.loop import Samples, tensors
from wuti.training.networks import HAND_WIDTH, HandNetwork
from wuti.training.synthesis.chance import Rng
from wuti.training.tasks.hands.samples import Sample

_TOGETHER, _MARGIN = 4, 0.1
_SCALES = (20, 24)


class _WithHandWeights(nn.Module):
    """The network, with a direction for each hand that is thrown away afterwards."""

    def __init__(self, hands: int) -> None:
        super().__init__()
        self.embed = HandNetwork()
        self.head = nn.Parameter(0.1 * torch.randn(hands, HAND_WIDTH))

    def forward(self, tiles: Tensor) -> Tensor:
        singly = tiles.reshape(-1, 1, MASK_SIDE, MASK_SIDE).contiguous(memory_format=torch.channels_last)
        vectors = self.embed(singly).view(len(tiles), _TOGETHER, -1)
        vectors = torch.cat([vectors, vectors.mean(dim=1, keepdim=True)], dim=1)
        return functional.normalize(vectors, dim=-1) @ functional.normalize(self.head, dim=-1).T


class HandTask:
    batch_size = 32
    rate = 0.02
    decay = 0.02

    def __init__(self, samples: Sequence[Sample]) -> None:
        hands: dict[str, dict[tuple[str, str], list[Pixels]]] = defaultdict(lambda: defaultdict(list))
        for sample in samples:
            if len(sample.tiles):
                hands[sample.hand][sample.piece, sample.source].append(sample.tiles)
        # A hand's works and sources are drawn alike, so that none of them comes to stand for it.
        self._hands = [list(works.values()) for works in hands.values()]
        weights = np.array([sum(sum(map(len, work)) ** 0.5 for work in hand) for hand in self._hands])
        self._weights = weights / weights.sum()

    def network(self) -> nn.Module:
        return _WithHandWeights(len(self._hands))

    def samples(self, rng: Rng, count: int) -> tuple[Samples, Samples]:
        hands, tiles = rng.choice(len(self._hands), count, p=self._weights), []
        noise = cv2.GaussianBlur(rng.standard_normal((512, 512), np.float32), (0, 0), 1.3)
        for hand in hands:
            work = self._hands[hand][rng.integers(len(self._hands[hand]))]
            page = work[rng.integers(len(work))]
            tiles.append(_repainted(rng, page[rng.integers(len(page), size=_TOGETHER)], noise))
        return tensors(network_input(np.concatenate(tiles)).reshape(count, -1, MASK_SIDE, MASK_SIDE)), tensors(hands)

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        cosines = outputs - _MARGIN * functional.one_hot(targets, outputs.shape[-1])[:, None]
        alone = (_SCALES[0] * cosines[:, :-1].flatten(0, 1), targets.repeat_interleave(_TOGETHER))
        return functional.cross_entropy(*alone) + functional.cross_entropy(_SCALES[1] * cosines[:, -1], targets)


def _repainted(rng: Rng, tiles: Pixels, noise: Floats) -> Pixels:
    """The ink on another ground, through another scanner, and lifted off again. One page's characters share both."""
    seen_at = int(rng.uniform(20, 44)) if rng.random() < 0.6 else MASK_SIDE
    grain, level = 350 * rng.random() ** 2, rng.uniform(85, 170)
    turn, stretch, middle = rng.normal(0, 0.025), rng.normal(0, 0.025), MASK_SIDE / 2
    repainted = np.empty_like(tiles)
    for tile, out in zip(tiles, repainted, strict=True):
        warp = np.array([[1 + stretch, -turn], [turn, 1 - stretch]]) * rng.uniform(0.9, 1.03) + rng.normal(
            0, 0.015, (2, 2)
        )
        shift = middle - warp.sum(axis=1) * middle + rng.normal(0, 1.2, 2)
        grey = cv2.blur(cv2.warpAffine(tile, np.column_stack([warp, shift]), tile.shape), (2, 2))
        grey = cv2.resize(cv2.resize(grey, (seen_at, seen_at)), tile.shape)
        x, y = rng.integers(len(noise) - MASK_SIDE, size=2)
        out[:] = 255 * (grey + grain * noise[y : y + MASK_SIDE, x : x + MASK_SIDE] * (0.6 + grey / 400) > level)
    return repainted
