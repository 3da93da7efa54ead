"""Trains one network for one round, in chunks, with a checkpoint after each."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from wuti.document.arrays import Floats
from wuti.io.files import replacing
from wuti.training.optimiser import Optimiser
from wuti.training.synthesis.chance import Rng

CHUNK_STEPS = 50


class Task(Protocol):
    """What a network learns."""

    batch_size: int
    rate: float
    decay: float

    def network(self) -> nn.Module: ...

    def samples(self, rng: Rng, count: int) -> tuple[Floats, Floats]:
        """Inputs and their targets, in any order."""

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor: ...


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
) -> None:
    """Each chunk has its own seed, so a resumed run learns exactly what an unbroken one does."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(seed[0])
    network = load_weights(task.network(), start_from) if start_from else task.network()
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network, task.rate, task.decay)
    # Processors with bfloat16 instructions gain two thirds from it, and the others lose.
    in_halves = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    done = 0
    if checkpoint.exists():
        stored = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(stored["network"])
        optimiser.restore(**stored["optimiser"])
        done = stored["step"]
        report(done)
    while done < steps:
        rng = np.random.default_rng([*seed, done])
        torch.manual_seed(int(rng.integers(2**31)))
        count = min(CHUNK_STEPS, steps - done)
        inputs, targets = task.samples(rng, count * task.batch_size)
        for batch in rng.permutation(count * task.batch_size).reshape(count, -1):
            with torch.autocast(device.type, torch.bfloat16, enabled=in_halves):
                outputs = network(torch.from_numpy(inputs[batch]).to(device, memory_format=torch.channels_last))
            loss = task.loss(outputs.float(), torch.from_numpy(targets[batch]).to(device))
            loss.backward()  # type: ignore[no-untyped-call]
            done += 1
            optimiser.step(_pace(done, steps))
        state = {"network": network.state_dict(), "optimiser": optimiser.state(), "step": done}
        with replacing(checkpoint) as file:
            torch.save(state, file)
        report(done)


def _pace(step: int, steps: int) -> float:
    """A short warm-up, a plateau, and a straight descent over the last three quarters."""
    return min(step / min(60, steps), 1.0, (steps - step + 1) / (0.75 * steps))
