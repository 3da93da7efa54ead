"""What a training run is asked to do."""

from dataclasses import dataclass
from pathlib import Path

DETECTOR, CLASSIFIER = NETWORKS = ("detector", "classifier")

ROUNDS = (
    {DETECTOR: 2800, CLASSIFIER: 3400},
    {DETECTOR: 5000, CLASSIFIER: 6200},
    {DETECTOR: 13000, CLASSIFIER: 16000},
    {DETECTOR: 13000, CLASSIFIER: 0},
)
"""Steps in each round. The first sees made-up pages only; each later one also sees the real training
pages, with the boxes that the round before it found. After three, the classifier gains nothing more."""
HAND_STEPS, ORIENTATION_STEPS = 10_000, 4000


@dataclass(frozen=True)
class Recipe:
    corpus: Path
    fonts: Path | None = None
    photos: Path | None = None
    seed: int = 0
    rounds: int = len(ROUNDS)
    effort: float = 1.0
    """Multiplies every round's steps."""
    brush_fonts: Path | None = None
    only_recognizer: bool = False
    """Take all the other parts from the shipped model."""

    def scaled(self, steps: int) -> int:
        return steps and max(1, round(self.effort * steps))

    def steps(self, network: str, round_number: int) -> int:
        return self.scaled(ROUNDS[min(round_number, len(ROUNDS)) - 1][network])
