"""Trains one network for one round, in chunks, with a checkpoint every minute."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from wuti.document.arrays import Floats
from wuti.io.files import replacing
from wuti.training.optimiser import Optimiser
from wuti.training.synthesis.chance import Rng

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
CHUNK_STEPS, CHECKPOINT_SECONDS = 50, 60

Samples = tuple[Tensor, ...]
"""Parallel tensors, with a row for each sample."""


class Task(Protocol):
    """What one network is trained to do."""

    batch_size: int
    rate: float
    decay: float

    def network(self) -> nn.Module: ...

    def samples(self, rng: Rng, count: int) -> tuple[Samples, Samples]:
        """The network's inputs, and the targets for `loss`, in any order."""

    @property
    def loss(self) -> Callable[..., Tensor]:
        """Takes the network's outputs, then the targets."""


def tensors(*arrays: Floats) -> Samples:
    return tuple(torch.from_numpy(array) for array in arrays)


def half_precision() -> torch.autocast:
    """Processors with bfloat16 instructions gain two thirds from it, and the others lose."""
    gains = DEVICE.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=gains)


def load_weights(network: nn.Module, checkpoint: Path) -> nn.Module:
    network.load_state_dict(torch.load(checkpoint, map_location="cpu", weights_only=True)["network"])
    return network


def train_network(
    task: Task,
    steps: int,
    seed: list[int],
    checkpoint: Path,
    start_from: Path | None,
    report: Callable[[int], None],
) -> nn.Module:
    """Each chunk has its own seed, so a resumed run learns exactly what an unbroken one does."""
    torch.manual_seed(seed[0])
    network = load_weights(task.network(), start_from) if start_from else task.network()
    network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network, task.rate, task.decay)
    done, saved = 0, time.monotonic()
    if checkpoint.exists():
        stored = torch.load(checkpoint, map_location=DEVICE, weights_only=True)
        network.load_state_dict(stored["network"])
        optimiser.restore(**stored["optimiser"])
        done = stored["step"]
        report(done)

    def draw(step: int) -> tuple[Samples, Samples]:
        count, rng = min(CHUNK_STEPS, steps - step) * task.batch_size, np.random.default_rng([*seed, step])
        inputs, targets = task.samples(rng, count)
        order = torch.from_numpy(rng.permutation(count)).to(DEVICE)
        return tuple(part.to(DEVICE)[order] for part in inputs), tuple(part.to(DEVICE)[order] for part in targets)

    # The next chunk's samples are made while the network learns from this one's.
    with ThreadPoolExecutor(1) as painter:
        chunk = painter.submit(draw, done) if done < steps else None
        while chunk:
            inputs, targets = chunk.result()
            chunk = painter.submit(draw, done + CHUNK_STEPS) if done + CHUNK_STEPS < steps else None
            torch.manual_seed(seed[0] + done)
            for batch in zip(*(torch.split(part, task.batch_size) for part in (*inputs, *targets)), strict=True):
                done += 1
                with half_precision():
                    loss = task.loss(network(*batch[: len(inputs)]).float(), *batch[len(inputs) :])
                loss.backward()  # type: ignore[no-untyped-call]
                with half_precision():
                    optimiser.step(_pace(done, steps))
            if not chunk or time.monotonic() >= saved + CHECKPOINT_SECONDS:
                with replacing(checkpoint) as file:
                    torch.save({"network": network.state_dict(), "optimiser": optimiser.state(), "step": done}, file)
                saved = time.monotonic()
            report(done)
    return network.eval()


def _pace(step: int, steps: int) -> float:
    """A short warm-up, a plateau, and a straight descent over the last three quarters."""
    return min(step / min(60, steps), 1.0, (steps - step + 1) / (0.75 * steps))
