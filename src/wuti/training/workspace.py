"""Where a training run keeps its work, so that the same command can pick it up again."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from torch import nn

from wuti.training.loop import Task, train_network

Report = Callable[[str, int, int], None]
"""Told a phase's name, how much of it is done, and how much there is."""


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

    def train(self, task: Task, name: str, round_number: int, steps: int, seed: int, report: Report) -> nn.Module:
        """One round of one network, which goes on from its round before."""
        checkpoint, before = (self.folder / f"{name}-{number}.pt" for number in (round_number, round_number - 1))
        return train_network(
            task,
            steps,
            [seed, round_number, zlib.crc32(name.encode())],
            checkpoint,
            before if round_number > 1 else None,
            lambda done: report(f"round {round_number}: {name}", done, steps),
        )

    def model(self, round_number: int) -> Path:
        return self.folder / f"model-{round_number}"

    def boxes(self, round_number: int) -> Path:
        """The training pages as the model of this round labels them."""
        return self.folder / f"boxes-{round_number}.jsonl"
