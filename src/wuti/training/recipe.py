"""What a training run is asked to do."""

from dataclasses import dataclass
from pathlib import Path

DETECTOR, CLASSIFIER = NETWORKS = ("detector", "classifier")

ROUNDS = (
    {DETECTOR: 2800, CLASSIFIER: 3400},
    {DETECTOR: 5000, CLASSIFIER: 6200},
    {DETECTOR: 13000, CLASSIFIER: 16000},
    {DETECTOR: 13000, CLASSIFIER: 4000},
)
"""Steps in each round. The first sees made-up pages only; each later one also sees the real training
pages, with the boxes that the round before it found."""
_GENTLE_FROM, _GENTLE_PACE = 4, 0.15
"""By then the classifier has learnt all that the corpus says of scripts, and at full pace it only wanders."""
HAND_STEPS, COMPASS_STEPS = 10_000, 4000


@dataclass(frozen=True)
class Recipe:
    corpus: Path
    fonts: Path | None = None
    photos: Path | None = None
    seed: int = 0
    rounds: int = len(ROUNDS)
    effort: float = 1.0
    """Multiplies every round's steps."""

    @staticmethod
    def pace(network: str, round_number: int) -> float:
        """Multiplies the learning rate."""
        return _GENTLE_PACE if network == CLASSIFIER and round_number >= _GENTLE_FROM else 1.0

    def steps(self, network: str, round_number: int) -> int:
        return max(1, round(self.effort * ROUNDS[min(round_number, len(ROUNDS)) - 1][network]))
