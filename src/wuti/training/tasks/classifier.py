"""What the classifier learns from, and its loss."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from wuti.document.arrays import Boxes, Floats, Pixels
from wuti.document.boxes import around, centres, extents
from wuti.io.pixels import to_grey
from wuti.io.scaling import resize, resize_to
from wuti.stages.classify.crops import CROP_SIDE, GROUND, cut_crops, network_input
from wuti.training.camera import degrade
from wuti.training.glyphs import LATIN
from wuti.training.loop import Samples, tensors
from wuti.training.networks import ClassifierNetwork
from wuti.training.real_pages import RealPages
from wuti.training.samples import NOT_CALLIGRAPHY
from wuti.training.synthesis.chance import Rng, chance, log_uniform, one_of
from wuti.training.synthesis.pages import Synthesiser

_CERTAIN = np.eye(NOT_CALLIGRAPHY + 1, dtype=np.float32)
_CLASS_WEIGHTS = (0.5, 0.55, 0.9, 2.0, 1.15, 0.65, 0.12)
_REAL_SHARE = 0.4
_REAL_CROPS = 4
_SMOOTHING = 0.03


class ClassifierTask:
    batch_size = 128
    rate = 0.012
    decay = 0.06

    def __init__(self, synthesiser: Synthesiser, real: RealPages | None) -> None:
        self._synthesiser, self._real = synthesiser, real

    def network(self) -> nn.Module:
        return ClassifierNetwork()

    def samples(self, rng: Rng, count: int) -> tuple[Samples, Samples]:
        real = int(count * _REAL_SHARE) if self._real else 0
        samples = [*islice(self._real_crops(rng), real), *islice(self._made_up_crops(rng), count - real)]
        crops, targets = zip(*samples, strict=True)
        return tensors(network_input(np.stack(crops))), tensors(np.stack(targets))

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """A target marks every acceptable class: a character of a page between two scripts may be in either."""
        logs = outputs.log_softmax(dim=1)
        accepted = logs.masked_fill(targets == 0, -torch.inf).logsumexp(dim=1)
        return -((1 - _SMOOTHING) * accepted + _SMOOTHING * logs.mean(dim=1)).mean()

    def _real_crops(self, rng: Rng) -> Iterator[tuple[Pixels, Floats]]:
        while self._real:
            grey, boxes, target = self._real.for_classifier(rng)
            for index in rng.integers(len(boxes), size=_REAL_CROPS):
                yield _varied_crop(rng, grey, boxes[index]), target

    def _made_up_crops(self, rng: Rng) -> Iterator[tuple[Pixels, Floats]]:
        while True:
            label = one_of(rng, range(LATIN + 1), _CLASS_WEIGHTS)
            if chance(rng, 0.3):
                (picture, boxes), label = self._synthesiser.false_alarms(rng), NOT_CALLIGRAPHY
            else:
                specimen = self._synthesiser.specimen(rng, label)
                picture, boxes = specimen.picture, specimen.boxes
            if label == LATIN:  # A false detection would cover a letter or two.
                boxes = around(centres(boxes), np.minimum(extents(boxes), extents(boxes)[:, 1:] * rng.uniform(0.7, 2)))
            grey = to_grey(degrade(rng, picture))
            for box in boxes:
                yield _varied_crop(rng, grey, box), _CERTAIN[min(label, NOT_CALLIGRAPHY)]


def _varied_crop(rng: Rng, grey: Pixels, box: Boxes) -> Pixels:
    """The character as another photograph, and a less exact box, might have shown it."""
    size = extents(box)
    if size.max() > 1.5 * CROP_SIDE:
        low = np.maximum(box[:2] - size.max() / 3, 0).astype(int)
        high = (box[2:] + size.max() / 3).astype(int)
        scale = 1.2 * CROP_SIDE / size.max()
        grey, box = resize(grey[low[1] : high[1], low[0] : high[0]], scale), (box - np.tile(low, 2)) * scale
        size = size * scale
    turn, shear, stretch, *errors = rng.normal(0, 1, 7) * (2 if chance(rng, 0.2) else 1)
    linear = np.array([[1 + 0.05 * stretch, 0.04 * (shear - turn)], [0.04 * turn, 1 - 0.05 * stretch]])
    side = int(1.5 * size.max()) + 4
    warp = np.hstack([linear, (side / 2 - linear @ centres(box))[:, None]])
    patch = cv2.warpAffine(grey, warp, (side, side), borderMode=cv2.BORDER_REPLICATE)
    if side > 45 and chance(rng, 0.12):
        patch = cv2.morphologyEx(patch, one_of(rng, (cv2.MORPH_ERODE, cv2.MORPH_DILATE)), np.ones((2, 2), np.uint8))
    if chance(rng, 0.2) and (scale := log_uniform(rng, 16, 48) / size.max()) < 1:
        patch = resize_to(resize(patch, scale), side, side)
    seen = around(np.full(2, side / 2), size * np.diag(linear)) + 0.03 * np.tile(size, 2) * errors
    crop: Pixels = cut_crops(patch, seen[None])[0]
    if chance(rng, 0.2):  # With a part hidden, a character cannot simply be learnt by heart.
        (top, left), (height, width) = rng.integers(0, 44, 2), rng.integers(12, 26, 2)
        crop[top : top + height, left : left + width] = GROUND
    return crop
