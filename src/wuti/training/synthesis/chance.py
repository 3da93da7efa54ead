"""Random draws that the synthesis uses throughout."""

import math
from collections.abc import Sequence
from typing import TypeAlias, TypeVar

import cv2
import numpy as np

from wuti.document.arrays import Floats

Rng: TypeAlias = np.random.Generator
T = TypeVar("T")


def chance(rng: Rng, probability: float) -> bool:
    return rng.random() < probability


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def one_of(rng: Rng, options: Sequence[T], weights: Sequence[float] | Floats | None = None) -> T:
    if weights is None:
        return options[int(rng.integers(len(options)))]
    bounds = np.cumsum(weights)
    return options[int(np.searchsorted(bounds, rng.random() * bounds[-1]))]


def noise(rng: Rng, shape: tuple[int, ...], grain: float, stretch: float = 1.0) -> Floats:
    """A smooth field of about unit spread, with blobs `grain` pixels wide and `stretch` times as tall."""
    height, width = shape[:2]
    coarse = rng.random((int(height / (grain * stretch)) + 2, int(width / grain) + 2), np.float32)
    return cv2.resize((coarse - 0.5) * 5, (width, height), interpolation=cv2.INTER_LINEAR)
