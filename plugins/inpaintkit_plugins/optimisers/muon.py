"""Muon (Jordan et al. 2024): momentum, with each layer's update made orthogonal.

torch.optim.Muon takes no convolutions, and works in bfloat16, which is slow on most CPUs.

Its steps keep their size where the gradient is only noise, so without weight decay the weights grow until a deep
network's inner layers die. A filter's length settles near sqrt(600 * rate / weight_decay) at a first beta of 0.9.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

GAIN = 10  # an orthogonal update has small entries; with this, rates are of the order of Adam's


class Muon(torch.optim.Optimizer):
    """Biases, and layers with only a few outputs, take Adam's step."""

    def __init__(
        self, weights: Iterable[nn.Parameter], lr: float, betas: tuple[float, float], weight_decay: float
    ) -> None:
        super().__init__(weights, {"lr": lr, "betas": betas, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        first, second = group["betas"]
        for weight in (weight for weight in group["params"] if weight.grad is not None):
            state, gradient = self.state[weight], weight.grad
            if not state:
                state.update(step=torch.tensor(0.0), mean=torch.zeros_like(weight), square=torch.zeros_like(weight))
            steps, mean = state["step"].add_(1).item(), state["mean"].lerp_(gradient, 1 - first)
            if weight.ndim > 1 and len(weight) > 4:
                update = GAIN * _orthogonal(gradient.lerp(mean, first).flatten(1)).view(weight.shape)
            else:
                square = state["square"].lerp_(gradient.square(), 1 - second) / (1 - second**steps)
                update = mean / (1 - first**steps) / (square.sqrt() + 1e-8)
            weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])


def _orthogonal(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps bring every singular value near 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T.contiguous()
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
