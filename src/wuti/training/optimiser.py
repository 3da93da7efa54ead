"""Muon: momentum, with each layer's update made nearly orthogonal.

The method is Keller Jordan's. PyTorch's own version takes no convolution kernels and computes in
bfloat16, which most processors only emulate.
"""

import torch
from torch import Tensor, nn

_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.7750, 2.0315)


def _orthogonalised(matrix: Tensor) -> Tensor:
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix


class Optimiser:
    """Muon for the inner convolutions, and Adam for the first, the head and the norms."""

    def __init__(self, network: nn.Module, rate: float, decay: float) -> None:
        named = list(network.named_parameters())
        inner = {name for name, weight in named[1:] if weight.ndim == 4 and not name.startswith("head")}
        self._kernels = [weight for name, weight in named if name in inner]
        self._velocities = [torch.zeros_like(kernel) for kernel in self._kernels]
        self._adam = torch.optim.Adam([weight for name, weight in named if name not in inner], betas=(0.9, 0.98))
        self._rate, self._decay = rate, decay

    @torch.no_grad()
    def step(self, pace: float) -> None:
        """Applies and clears the gradients, at `pace` times the full learning rate."""
        rate = self._rate * pace
        for kernel, velocity in zip(self._kernels, self._velocities, strict=True):
            assert kernel.grad is not None
            velocity.lerp_(kernel.grad, 1 - _MOMENTUM)
            update = _orthogonalised(kernel.grad.lerp(velocity, _MOMENTUM).flatten(1))
            kernel.mul_(1 - rate * self._decay).sub_(update.view(kernel.shape).float(), alpha=rate)
            kernel.grad = None
        self._adam.param_groups[0]["lr"] = rate / 5
        self._adam.step()
        self._adam.zero_grad()

    def state(self) -> dict[str, object]:
        return {"velocities": self._velocities, "adam": self._adam.state_dict()}

    def restore(self, velocities: list[Tensor], adam: dict[str, object]) -> None:
        self._velocities = velocities
        self._adam.load_state_dict(adam)
