"""Muon (Jordan et al. 2024): momentum, with each layer's update made orthogonal.

torch.optim.Muon takes no convolutions, and works in bfloat16, which is slow on most CPUs.

Its steps keep their size where the gradient is only noise, so without weight decay the weights grow until a deep
network's inner layers die. A filter's length settles near sqrt(600 * rate / weight_decay) at a first beta of 0.9.
"""

from collections import defaultdict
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
        # Weights of one shape go together: one by one, a GPU would spend the step waiting for its orders.
        alike = defaultdict[tuple[torch.Size, float], list[Any]](list)
        for weight in (weight for weight in group["params"] if weight.grad is not None):
            if not (state := self.state[weight]):
                state.update(step=torch.tensor(0.0), mean=torch.zeros_like(weight), square=torch.zeros_like(weight))
            alike[weight.shape, state["step"].add_(1).item()].append(weight)
        for (_, steps), weights in alike.items():
            updates = self._updates(weights, steps, *group["betas"])
            torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_sub_(weights, updates.unbind(), alpha=group["lr"])

    def _updates(self, weights: list[Any], steps: float, first: float, second: float) -> Tensor:
        gradients, means = [weight.grad for weight in weights], [self.state[weight]["mean"] for weight in weights]
        torch._foreach_lerp_(means, gradients, 1 - first)
        gradient, mean = torch.stack(gradients), torch.stack(means)
        if weights[0].ndim > 1 and len(weights[0]) > 4:
            return GAIN * _orthogonal(gradient.lerp(mean, first).flatten(2)).reshape(gradient.shape)
        squares = [self.state[weight]["square"] for weight in weights]
        torch._foreach_lerp_(squares, gradient.square().unbind(), 1 - second)
        return mean / (1 - first**steps) / ((torch.stack(squares) / (1 - second**steps)).sqrt() + 1e-8)


def _orthogonal(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps bring every singular value near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), matrices, beta=3.4445)
    return matrices
