"""Generators, discriminators and losses.

Images are float (B, C, H, W) in [0, 1]. Holes are float (B, 1, H, W), with 1 where a pixel is missing.
Constructors take only keyword options that JSON can hold, because recipes and checkpoints store them.
"""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit.interfaces.methods import Needs

Outputs = Mapping[str, Tensor | tuple[Tensor, Tensor]]


class Generator(nn.Module, Needs):
    """A network that fills a hole. The core blanks, scales, windows, pads and pastes, as its `Needs` declare.

    One that `varies` draws its noise from torch's global generator, which the core seeds for each fill.
    """

    def forward(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        """`image` is 0 in the hole. Return "image" and any other outputs, such as "coarse" or "uncertainty"."""
        raise NotImplementedError

    def training_pass(self, output: str, truth: Tensor, hole: Tensor, draft: Tensor | None) -> Outputs:
        """The only pass that sees the truth. Diffusion and flow matching override it, to learn from a noised truth.

        An output may be a pair, of a prediction and its target.
        """
        return self.compute(output, truth * (1 - hole), hole, draft)

    def compute(self, output: str, image: Tensor, hole: Tensor, draft: Tensor | None = None) -> dict[str, Tensor]:
        """The forward pass up to a stage's output. Override it to skip what `output` does not need."""
        return self(image, hole)

    def draft(self, output: str, image: Tensor, hole: Tensor) -> Tensor | None:
        """Costly maps (B, any, H, W) for `compute` that depend on no weight in training, so that they can be cached."""
        return None

    def target(self, output: str, truth: Tensor, size: tuple[int, int]) -> Tensor:
        """What `output`, which has this height and width, should be."""
        return truth if truth.shape[-2:] == size else F.adaptive_avg_pool2d(truth, size)


class Discriminator(nn.Module):
    def forward(self, image: Tensor, hole: Tensor) -> list[Tensor]:
        """One tensor of logits per critic; high means fake. Local crops depend on the hole alone."""
        raise NotImplementedError

    def features(self, image: Tensor, hole: Tensor) -> list[Tensor]:
        """Its inner (B, any, h, w) maps, for feature matching. By default, those of its hidden convolutions."""
        maps: list[Tensor] = []
        with ExitStack() as hooks:
            for layer in self.modules():
                if isinstance(layer, nn.Conv2d) and layer.out_channels > 1:
                    hooks.enter_context(layer.register_forward_hook(lambda _, __, output: maps.append(output)))
            self(image, hole)
        return maps

    def fakeness(self, hole: Tensor, logits: Tensor) -> Tensor:
        """The target for a fake's logits: ones, or for a segmentor the hole. A real image's target is zero."""
        return torch.ones_like(logits)


@dataclass(frozen=True)
class Pair:
    """One output of a generator beside what it should have been, all at that output's size."""

    raw: Tensor
    composite: Tensor
    truth: Tensor
    hole: Tensor
    fake: Tensor
    """`raw` or `composite`, as the recipe chose."""
    region: Tensor
    """(B, 1, H, W): 1 on the pixels that the recipe wants scored."""

    def mean(self, error: Tensor) -> Tensor:
        """Average a (B, C, H, W) error over the region."""
        return (error.mean(1, keepdim=True) * self.region).sum() / self.region.sum().clamp_min(1)


class Loss(nn.Module):
    """A term of the objective. Override either side or both; None adds nothing.

    Its own parameters learn with the network whose term they are in. Freeze any that should not.
    """

    adversarial: bool = False
    """Whether it needs a discriminator."""

    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor | None:
        return None

    def discriminator(self, pair: Pair, discriminator: Discriminator) -> Tensor | None:
        """The pair is detached from the generator here."""
        return None

    def show(self, image: Tensor) -> Tensor | None:
        """A (B, 1, H, W) map of what it compares, for figures."""
        return None
