"""Where a training run keeps its work, so that the same command can pick it up again."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @property
    def glyphs(self) -> Path:
        return self.folder / "glyphs.npz"

    @property
    def hand_samples(self) -> Path:
        return self.folder / "hand-samples.npz"

    @property
    def record(self) -> Path:
        return self.folder / "run.json"

    def checkpoint(self, network: str, round_number: int) -> Path:
        return self.folder / f"{network}-{round_number}.pt"

    def model(self, round_number: int) -> Path:
        return self.folder / f"model-{round_number}"

    def boxes(self, round_number: int) -> Path:
        """The training pages as the model of this round labels them."""
        return self.folder / f"boxes-{round_number}.jsonl"
