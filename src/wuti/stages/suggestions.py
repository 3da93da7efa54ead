"""Ranked readings of single characters, by the recogniser that comes inside RapidOCR's wheel."""

from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from wuti.document.arrays import Boxes, Integers, Pixels
from wuti.document.errors import ModelError
from wuti.io.ink import cut_patches, ground_level
from wuti.io.scaling import resize
from wuti.models.runtime import Network

Suggestions = list[tuple[str, float]]
"""Characters with their shares of the recogniser's belief, best first."""

_WEIGHTS = Path("models", "PP-OCRv6_rec_small.onnx")
_HEIGHT, _WIDTH, _SIDE = 48, 64, 44
_BATCH, _RANKS = 16, 5


def can_read() -> bool:
    return find_spec("rapidocr") is not None


@dataclass(frozen=True)
class Recogniser:
    network: Network
    characters: list[str]
    columns: Integers
    """Where each of `characters` is among the network's outputs."""

    def __call__(self, picture: Pixels, boxes: Boxes) -> list[Suggestions]:
        found: list[Suggestions] = []
        for start in range(0, len(boxes), _BATCH):
            lines = np.stack([_as_print(patch) for patch in cut_patches(picture, boxes[start : start + _BATCH])])
            steps = self.network(np.repeat(lines[:, None], 3, axis=1).astype(np.float32) / 127.5 - 1)
            # It reads a line step by step, and the one character may show at any step.
            for beliefs in steps.max(axis=1)[:, self.columns]:
                best = np.argpartition(-beliefs, _RANKS)[:_RANKS]
                shares = beliefs / max(1, beliefs.sum())
                found.append(
                    [(self.characters[it], round(float(shares[it]), 4)) for it in best[np.argsort(-shares[best])]]
                )
        return found


@cache
def load_recogniser() -> Recogniser:
    """Only the weights are used, so RapidOCR is never imported and downloads nothing."""
    package = find_spec("rapidocr")
    if not (package and package.origin):
        raise ModelError('suggestions need the read extra: in the wuti folder, run pip install ".[read]"')
    network = Network(Path(package.origin).parent / _WEIGHTS, channels=3)
    alphabet = ["", *network.metadata["character"].splitlines()]  # The first output is the blank.
    columns = [column for column, text in enumerate(alphabet) if "\u3400" <= text <= "\u9fff" or text >= "\U00020000"]
    return Recogniser(network, [alphabet[column] for column in columns], np.array(columns))


def suggest_for(picture: Pixels) -> Suggestions:
    """For an RGB picture of one character."""
    return load_recogniser()(picture, np.array([[0, 0, picture.shape[1], picture.shape[0]]]))[0]


def _as_print(patch: Pixels) -> Pixels:
    """Black on white, in the middle of a short line."""
    line = np.full((_HEIGHT, _WIDTH), 255, np.uint8)
    if patch.size:
        small = resize(patch, _SIDE / max(patch.shape))
        ink = small.astype(np.float32) - ground_level(small)
        ink *= np.sign(ink.mean())
        top, left = (_HEIGHT - ink.shape[0]) // 2, (_WIDTH - ink.shape[1]) // 2
        darkness = np.clip(ink / max(float(np.percentile(ink, 97)), 1), 0, 1)
        line[top : top + ink.shape[0], left : left + ink.shape[1]] = 255 * (1 - darkness)
    return line
