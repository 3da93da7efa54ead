"""Turns clean glyphs into what a photo shows: another hand, another brush, neighbours, and worn stone or paper."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from wuti.stages.recognize.crops import SIDE

_JOINED, _PART, _BLANK = 0.025, 0.02, 0.005


@dataclass(frozen=True)
class Random:
    """Random values, one for each crop of a batch, shaped to combine with the crops."""

    count: int
    generator: torch.Generator

    def noise(self, *shape: int) -> Tensor:
        return torch.randn(self.count, *shape, generator=self.generator, device=self.generator.device)

    def between(self, low: float, high: float) -> Tensor:
        return low + (high - low) * torch.rand(
            self.count, 1, 1, 1, generator=self.generator, device=self.generator.device
        )

    def normal(self, spread: float) -> Tensor:
        return spread * self.noise(1, 1, 1)

    def sometimes(self, share: float, change: Callable[[Tensor, "Random"], Tensor], crops: Tensor) -> Tensor:
        """Changes only some of the crops, and spends no time on the others."""
        if len(rows := self.between(0, 1).flatten().argsort()[: round(share * self.count)]):
            crops[rows] = change(crops[rows], Random(len(rows), self.generator))
        return crops

    def chance(self, probability: float) -> Tensor:
        return (self.between(0, 1) < probability).float()

    def field(self, rows: int, columns: int | None = None, channels: int = 1) -> Tensor:
        """Smooth noise with so many waves."""
        columns = columns or rows
        return (
            _spread(rows, self.generator.device).T
            @ self.noise(channels, rows, columns)
            @ _spread(columns, self.generator.device)
        )

    def grid(self, freedom: Tensor) -> tuple[Tensor, Tensor]:
        """Where each pixel comes from, between -1 and 1. `freedom` scales how far the hand strays."""
        axis = torch.linspace(-1 + 1 / SIDE, 1 - 1 / SIDE, SIDE, device=self.generator.device)
        x, y = axis.view(1, 1, 1, -1), axis.view(1, 1, -1, 1)
        bends = sum(size * self.field(waves, channels=2) for waves, size in ((3, 0.05), (5, 0.04), (9, 0.018)))
        bends = bends * freedom * self.between(0.2, 1.4)
        turn, zoom = self.normal(0.045) * freedom, self.normal(0.05)
        across = x * (zoom + self.normal(0.06)).exp() + y * (turn + self.normal(0.05) * freedom) + self.normal(0.04)
        down = y * (zoom + self.normal(0.06)).exp() - x * (turn + self.normal(0.07) * freedom) + self.normal(0.04)
        return across + bends[:, :1], down + bends[:, 1:]


@cache
def _spread(points: int, device: torch.device) -> Tensor:
    """The matrix that interpolates so many points over a crop's side."""
    return functional.interpolate(torch.eye(points, device=device)[None], SIDE, mode="linear", align_corners=True)[0]


def _sampled(crops: Tensor, x: Tensor, y: Tensor, padding: str = "zeros") -> Tensor:
    grid = torch.stack([x[:, 0], y[:, 0]], dim=3)
    return functional.grid_sample(crops, grid, padding_mode=padding, align_corners=False)


def _blurred(crops: Tensor) -> Tensor:
    return _blurring(crops.device).T @ crops @ _blurring(crops.device)


@cache
def _blurring(device: torch.device) -> Tensor:
    return functional.avg_pool1d(torch.eye(SIDE, device=device), 3, 1, 1, count_include_pad=False)


def _dilated(crops: Tensor) -> Tensor:
    for axis in (2, 3):
        crops = torch.maximum(crops, torch.maximum(crops.roll(1, axis), crops.roll(-1, axis)))
    return crops


def written(masks: Tensor, freedom: Tensor, random: Random) -> tuple[Tensor, Tensor]:
    """Grey crops from ink masks between 0 and 1, and which of them no longer hold one character."""
    x, y = random.grid(freedom)
    lot = random.between(0, 1)
    joined, blank = lot < _JOINED, lot > 1 - _BLANK
    part = (lot < _JOINED + _PART) & ~joined
    # The glyph's middle and half its height in the crop, and the same for the neighbours above and below.
    split, side = random.between(0.38, 0.62), random.normal(1).sign()
    height = torch.where(joined, split, torch.where(part, random.between(1.5, 2.4), 1))
    middle = torch.where(joined, -0.86 * (1 - split), torch.where(part, 0.86 * side * (height - 0.8), 0))
    x = x * torch.where(joined, random.between(1.1, 1.35), 1)
    ink = _sampled(masks, x, (y - middle) / height) * ~blank
    lower = torch.where(joined, (y - 0.86 * split) / (1 - split), y - random.between(1.6, 2.3) - 9 * part)
    ink = torch.maximum(ink, _sampled(masks.roll(1, 0), x + random.normal(0.1), lower))
    beside = random.chance(0.25)
    above = x + beside * side * random.between(1.65, 2.1), y + (1 - beside) * random.between(1.6, 2.3) + 9 * part
    ink = torch.maximum(ink, _sampled(masks.roll(2, 0), *above))
    ink = random.sometimes(0.25, _with_threads, random.sometimes(0.7, _brushed, ink))
    return _photographed(_worn(ink, random, 1), random), (joined | part | blank).flatten()


def rephotographed(crops: Tensor, random: Random) -> Tensor:
    """Real crops, levelled, as another copy of the same work might show them."""
    low, high = crops[:, 0, ::2, ::2].flatten(1).quantile(crops.new_tensor([0.25, 0.95]), dim=1)[..., None, None, None]
    ink = _sampled((crops - low) / (high - low + 0.1), *random.grid(random.between(0.2, 1.1)), padding="border")
    ink = random.sometimes(0.25, lambda it, own: torch.lerp(it, _dilated(it), own.between(0, 0.6)), ink)
    ink = random.sometimes(0.2, lambda it, own: torch.lerp(it, -_dilated(-it), own.between(0, 0.5)), ink)
    return _photographed(_worn(ink, random, 0.3), random)


def _brushed(ink: Tensor, random: Random) -> Tensor:
    """Thicker and thinner along each stroke."""
    soft = torch.lerp(ink, _blurred(_blurred(ink)), random.between(0.3, 0.9))
    # Against the stroke's own crest, so that a hairline is never thinned away.
    depth = soft / _dilated(_dilated(soft)).clamp(min=0.2)
    level = (random.between(0.22, 0.8) + random.between(0, 0.2) * random.field(5)).clamp(0.14, 0.84)
    return torch.sigmoid((depth - level) * 14)


def _with_threads(ink: Tensor, random: Random) -> Tensor:
    """What a quick brush leaves between strokes, or cracks in a stone."""
    return ink.maximum((1 - random.field(4).abs() * 14).relu() * (random.field(4) > 0.45) * random.between(0.4, 1))


def _dry(ink: Tensor, random: Random) -> Tensor:
    streaks = torch.lerp(random.field(5, 30), random.field(30, 5), random.chance(0.5)) + random.field(4)
    return ink * (1 - random.between(0.3, 0.9) * torch.sigmoid(4 * streaks - 3))


def _flaked(ink: Tensor, random: Random) -> Tensor:
    return ink * (1 - torch.sigmoid(8 * (random.field(7) + 0.4 * random.field(20) - 1.3)))


def _faded(ink: Tensor, random: Random) -> Tensor:
    return ink * (1 - random.between(0, 0.5) * torch.sigmoid(2 * random.field(4)))


def _pitted(ink: Tensor, random: Random) -> Tensor:
    pits = random.field(24) * 0.7 + random.field(10) * 0.5 + random.field(4) * 0.4 - random.between(0.9, 2)
    return ink.maximum(torch.sigmoid(7 * pits) * random.between(0.3, 1))


def _ruled(ink: Tensor, random: Random) -> Tensor:
    """A frame, or a copybook's guide lines."""
    x, y = (axis.abs() for axis in random.grid(random.between(0, 0)))
    frame = (x - random.between(0.8, 1.1)).abs().minimum((y - random.between(0.8, 1.4)).abs())
    guides = x.minimum(y).minimum((x - y).abs() + random.chance(0.4))
    in_copybook = random.chance(0.3)
    lines = (1 - 24 * torch.lerp(frame, guides, in_copybook)).relu()
    return ink.maximum(lines * random.between(0.15, 1) / (1 + in_copybook))


def _carved(ink: Tensor, random: Random) -> Tensor:
    """In relief, or in outline."""
    soft = _blurred(ink)
    relief = random.normal(1) * (soft.roll(1, 2) - soft) + random.normal(1) * (soft.roll(1, 3) - soft)
    return torch.lerp(ink * random.between(0, 0.6) + relief, (4 * soft * (1 - soft)).square(), random.chance(0.2))


def _worn(ink: Tensor, random: Random, how_often: float) -> Tensor:
    for change, share in {_dry: 0.15, _flaked: 0.1, _faded: 0.3, _pitted: 0.22, _ruled: 0.18, _carved: 0.04}.items():
        ink = random.sometimes(share * how_often, change, ink)
    return ink


def _grainy(ink: Tensor, random: Random) -> Tensor:
    grains = ((2, 0.15), (7, 0.1), (24, 0.14), (SIDE, 0.06))
    return sum((random.between(0, 1).square() * size * random.field(waves) for waves, size in grains), ink)


def _photographed(ink: Tensor, random: Random) -> Tensor:
    grey = random.sometimes(0.6, _grainy, ink)
    grey = torch.lerp(grey, _blurred(grey), random.between(-0.6, 0.8))
    grey = random.sometimes(0.07, lambda it, own: torch.lerp(it, _blurred(_blurred(it)), own.between(0, 1)), grey)
    return 128 + random.between(40, 200) * grey
