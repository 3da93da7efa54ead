"""The hand embedding, and what its similarities are worth."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from wuti.document.arrays import Floats, Pixels, sigmoid
from wuti.document.errors import ModelError
from wuti.hands.tiles import network_input
from wuti.models.arrays import load_arrays
from wuti.models.runtime import Network
from wuti.models.settings import SHIPPED, Settings

NETWORK_FILE, ARRAYS = "hands.onnx", "hands"
FEWEST_CHARACTERS = 4
"""With fewer, which characters they are says more than whose."""
_BATCH = 64
_LEAST_SIGNAL = 0.45
_MODESTY = 0.02
"""No probability comes nearer than this to 0 or 1: attributions in the training data are themselves not so sure."""


@dataclass(frozen=True, eq=False)
class Hand:
    """Some characters taken together."""

    total: Floats = field(repr=False)
    """The sum of their vectors."""
    count: int
    script: str | None = None

    @classmethod
    def of(cls, vectors: Floats, script: str | None = None) -> "Hand":
        return cls(vectors.sum(axis=0, dtype=np.float32), len(vectors), script)

    @classmethod
    def pooled(cls, hands: Sequence["Hand"]) -> "Hand":
        largest = max(hands, key=lambda hand: hand.count)
        return cls(np.sum([hand.total for hand in hands], axis=0), sum(hand.count for hand in hands), largest.script)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def directions(hands: Sequence[Hand]) -> Floats:
    """Mean vectors, divided by the length that they would have without the noise of their few characters.

    Plain cosines would make every long page seem nearer than a short one. One character's noise is 1.
    """
    counts = np.maximum([hand.count for hand in hands], 1)[:, None].astype(np.float32)
    means = np.array([hand.total for hand in hands]) / counts
    squares = np.square(means).sum(axis=1, keepdims=True)
    return np.asarray(means / np.sqrt(np.maximum(squares - 1 / counts, _LEAST_SIGNAL * squares) + 1e-12))


class Gallery:
    """Hands with which many others are to be compared."""

    def __init__(self, hands: Sequence[Hand]) -> None:
        self._directions = directions(hands) if hands else np.zeros(0)

    def similarities(self, hands: Sequence[Hand]) -> Floats:
        """A row for each of these hands. Being estimates of cosines, they can pass 1."""
        if not (hands and len(self._directions)):
            return np.zeros((len(hands), len(self._directions)))
        return np.asarray(directions(hands) @ self._directions.T)


def similarities(first: Sequence[Hand], second: Sequence[Hand]) -> Floats:
    return Gallery(second).similarities(first)


def as_reported(similarity: float) -> float:
    return round(float(np.clip(similarity, -1, 1)), 4)


def evidence_terms(similarity: Floats, first_count: Floats, second_count: Floats) -> Floats:
    """A few characters say less than many."""
    thin = np.sqrt(1 / np.maximum(first_count, 1) + 1 / np.maximum(second_count, 1))
    return np.stack(np.broadcast_arrays(1.0, similarity, thin, similarity * thin), axis=-1)


@dataclass(frozen=True)
class HandCalibration:
    weights: Floats
    """Of `evidence_terms`, for the log odds of one hand."""
    sure: float
    """The probability from which two pages are called the same."""
    sharpness: float
    stranger: float
    """In an attribution, the similarity that is as likely to be a stranger's as the candidate's."""

    def same_hand(self, similarity: Floats, first_count: Floats, second_count: Floats) -> Floats:
        """For two samples in one script, which beforehand were as likely one hand as two."""
        trust = np.minimum(np.minimum(first_count, second_count) / FEWEST_CHARACTERS, 1)
        chance = sigmoid(trust * (evidence_terms(similarity, first_count, second_count) @ self.weights))
        return np.asarray(_MODESTY + (1 - 2 * _MODESTY) * chance)

    def shares(self, best: Floats) -> Floats:
        """Each candidate's probability, from its best similarity. What is left of 1 is for a hand that is none."""
        odds = np.exp(self.sharpness * (best - self.stranger))
        return np.asarray((1 - _MODESTY) * odds / (1 + odds.sum(axis=-1, keepdims=True)))


@dataclass(frozen=True)
class Reference:
    calligrapher: str
    work: str
    hand: Hand


@dataclass(frozen=True)
class HandModel:
    network: Network
    centre: Floats
    projection: Floats
    """Shrinks the directions in which one hand's own works differ, and those that only tell scripts apart."""
    calibration: HandCalibration
    masters: tuple[Reference, ...]
    version: str
    folder: Path

    def __reduce__(self) -> tuple[object, ...]:
        """It travels to another process by name, and is loaded there once."""
        return _load, (self.folder, self.version)

    def embed(self, tiles: Pixels) -> Floats:
        """A vector for each character."""
        return np.asarray((raw_vectors(self.network, tiles, len(self.centre)) - self.centre) @ self.projection)


def raw_vectors(network: Network, tiles: Pixels, width: int) -> Floats:
    batches = (network(network_input(tiles[start : start + _BATCH])) for start in range(0, len(tiles), _BATCH))
    return np.vstack([np.zeros((0, width), np.float32), *batches])


def load_hands(folder: Path | None = None) -> HandModel:
    Settings.load(folder or SHIPPED)
    if not (file := (folder or SHIPPED).absolute() / f"{ARRAYS}.npz").is_file():
        raise ModelError(f"{file.parent}: this model knows no hands, for want of works to learn them from")
    return _load(file.parent, hashlib.sha256(file.read_bytes()).hexdigest()[:12])


@lru_cache(maxsize=2)
def _load(folder: Path, version: str) -> HandModel:
    names = ("centre", "projection", "weights", "limits", "names", "totals", "counts")
    centre, projection, weights, limits, labels, totals, counts = load_arrays(folder, ARRAYS, *names)
    masters = tuple(
        Reference(calligrapher, work, Hand(total, count, script))
        for (calligrapher, work, script), total, count in zip(labels.tolist(), totals, counts.tolist(), strict=True)
    )
    network = Network(folder / NETWORK_FILE, channels=1)
    return HandModel(network, centre, projection, HandCalibration(weights, *limits.tolist()), masters, version, folder)
