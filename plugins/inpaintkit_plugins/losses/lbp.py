"""TMGAN's texture loss (doi:10.3233/JIFS-231692): the L1 distance between maps of circular local binary patterns.

From the paper: a frozen convolution on the grey picture, neighbours read bilinearly, and a radius of 3.
Our guesses: 8 neighbours, and how the comparison is softened, since a true threshold has no gradient.
"""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from inpaintkit.interfaces import Discriminator, Loss, Pair
from inpaintkit_plugins.layers.ops import one_of, per_channel

GREY = (0.299, 0.587, 0.114)
COMPARISONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "sigmoid": lambda difference: torch.sigmoid(difference / 0.1),
}


def neighbour_kernels(radius: int, neighbours: int) -> Tensor:
    """(neighbours, 1, side, side): kernel p gives the value at (R cos a, -R sin a), a = 2 pi p / P, less the centre."""
    angles = torch.arange(neighbours, dtype=torch.float64)[:, None] * 2 * math.pi / neighbours
    offsets = torch.arange(-radius, radius + 1)
    across = (1 - (offsets - radius * angles.cos()).abs()).clamp_min(0)
    down = (1 - (offsets + radius * angles.sin()).abs()).clamp_min(0)
    kernels = down[:, :, None] * across[:, None, :]
    kernels[:, radius, radius] -= 1
    return kernels[:, None].float()


class LBP(Loss):
    """`compare = "sigmoid"` is nearer to true LBP, and needs about a quarter of the weight.

    The pattern's powers of two favour one direction 128 to 1; `equal` weighs all directions alike.
    """

    kernels: Tensor
    bits: Tensor

    def __init__(self, radius: int = 3, neighbours: int = 8, compare: str = "relu", equal: bool = False) -> None:
        super().__init__()
        self.radius, self.compare = radius, COMPARISONS[one_of("comparison", compare, COMPARISONS)]
        bits = torch.ones(neighbours) if equal else 2.0 ** torch.arange(neighbours)
        self.register_buffer("kernels", neighbour_kernels(radius, neighbours), persistent=False)
        self.register_buffer("bits", (bits / bits.sum()).view(-1, 1, 1), persistent=False)

    def _pattern(self, image: Tensor, compare: Callable[[Tensor], Tensor]) -> Tensor:
        grey = (image * per_channel(GREY, image)).sum(1, keepdim=True)
        differences = F.conv2d(F.pad(grey, [self.radius] * 4, mode="reflect"), self.kernels)  # (B, P, H, W)
        return (compare(differences) * self.bits).sum(1, keepdim=True)

    def show(self, image: Tensor) -> Tensor:
        """The true pattern, with its hard threshold, in [0, 1]."""
        return self._pattern(image, lambda difference: difference > 1e-6)  # above the convolution's rounding

    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor:
        return pair.mean((self._pattern(pair.fake, self.compare) - self._pattern(pair.truth, self.compare)).abs())
