"""What the detector learns from, and its loss."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wuti.stages.detect.maps import TARGET_SIZE, Channel, network_input
from wuti.training.loop import Samples, tensors
from wuti.training.networks import DetectorNetwork
from wuti.training.real_pages import RealPages
from wuti.training.samples import NOT_CALLIGRAPHY, Sample
from wuti.training.synthesis.chance import Rng, chance, one_of
from wuti.training.synthesis.pages import Synthesiser
from wuti.training.views import Weight, close_view, survey_view, target_maps

_REAL_SHARE, _TURNED_SHARE = 0.28, 0.07
_CLASS_WEIGHTS = (1.7, 1.8, 1.3, 2.5, 2.3, 0.8)


class DetectorTask:
    batch_size = 16
    rate = 0.012
    decay = 0.03

    def __init__(self, synthesiser: Synthesiser, real: RealPages | None) -> None:
        self._synthesiser, self._real = synthesiser, real

    def network(self) -> nn.Module:
        return DetectorNetwork()

    def samples(self, rng: Rng, count: int) -> tuple[Samples, Samples]:
        views = list(islice(self._views(rng), count))
        pictures = np.stack([network_input(view.picture) for view in views])
        return tensors(pictures), tensors(np.stack([target_maps(view) for view in views]))

    def _views(self, rng: Rng) -> Iterator[Sample]:
        while True:
            if chance(rng, 0.36):
                yield one_of(rng, (survey_view, close_view))(rng, self._synthesiser.unwritten(rng))
            if self._real and chance(rng, _REAL_SHARE):
                pages = [self._real.for_detector(rng) for _ in range(3)]
            else:  # Painting a page costs more than looking at it, so each is seen three times.
                pages = [self._synthesiser.page(rng, one_of(rng, range(NOT_CALLIGRAPHY + 1), _CLASS_WEIGHTS))] * 3
            if chance(rng, _TURNED_SHARE):  # Orientation is told only from characters that are found.
                pages = [page.turned(one_of(rng, (1, 2, 3), (2, 1, 2))) for page in pages]
            yield survey_view(rng, pages[0])
            yield close_view(rng, pages[1])
            yield close_view(rng, pages[2])

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        outputs = outputs.contiguous()

        def crossed(channel: Channel) -> Tensor:
            return functional.binary_cross_entropy_with_logits(
                outputs[:, channel], targets[:, channel], reduction="none"
            )

        def apart(channel: Channel) -> Tensor:
            return (outputs[:, channel] - targets[:, channel]).abs()

        def mean(errors: Tensor, weights: Tensor) -> Tensor:
            return (errors * weights).sum() / (weights.sum() + 1)

        # Pages of a few large characters must count beside pages of hundreds.
        characters = targets[:, Weight.BOX].sum(dim=(1, 2), keepdim=True)
        share = (characters + 8).rsqrt()
        boxed = targets[:, Weight.BOX] * share
        # A focal loss with soft targets: cells that are already right fall silent.
        centres = sum(
            crossed(channel) * (outputs[:, channel].sigmoid() - targets[:, channel]).square()
            for channel in (Channel.CHARACTER, Channel.STAMP)
        )
        relative = torch.exp(-targets[:, Channel.WIDTH].maximum(targets[:, Channel.HEIGHT])) / 4
        box = (
            (apart(Channel.OFFSET_X) + apart(Channel.OFFSET_Y)) * 2 * relative
            + apart(Channel.WIDTH)
            + apart(Channel.HEIGHT)
        )
        written = targets[:, Channel.WRITING] * targets[:, Weight.WRITING]
        # Small writing covers few cells, and would otherwise be drowned out.
        rarity = (TARGET_SIZE * targets[:, Channel.SIZE].exp() / 20).rsqrt()
        return (
            1.5 * (centres * targets[:, Weight.CENTRE] * share).sum() / (boxed.sum() + 1)
            + mean(box, boxed)
            + 1.5 * mean(crossed(Channel.WRITING), targets[:, Weight.WRITING])
            + 1.5 * mean(apart(Channel.SIZE), written * rarity)
            + mean(
                crossed(Channel.INSCRIPTION), targets[:, Weight.ROLE] * rarity * (1 + targets[:, Channel.INSCRIPTION])
            )
        )
