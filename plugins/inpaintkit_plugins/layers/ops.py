"""What the papers' generators, discriminators and losses share."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit import InpaintError
from inpaintkit.interfaces import suggestion


def one_of(option: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise InpaintError(f"There is no {option} '{value}'. {suggestion(str(value), choices)}")
    return value


def weighted_mean(values: Tensor, weight: Tensor) -> Tensor:
    """Per image and channel, as (B, C, 1, 1). It is 0 where the weight is empty."""
    return (values * weight).sum((2, 3), keepdim=True) / weight.sum((2, 3), keepdim=True).clamp_min(1)


def known_statistics(image: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
    """The known pixels' mean per channel, and one spread for all channels so that hues keep their proportions."""
    centre = weighted_mean(image, 1 - hole)
    variance = weighted_mean((image - centre).square(), 1 - hole).mean(1, keepdim=True)
    return centre, (variance + 1e-5).sqrt()


def fine_detail(image: Tensor, side: int) -> Tensor:
    return image - F.avg_pool2d(image, side, 1, side // 2, count_include_pad=False)


def per_channel(values: Sequence[float], image: Tensor) -> Tensor:
    """As (C, 1, 1), beside the image. Unlike `new_tensor`, it does not wait for a GPU to finish its queue."""
    return torch.tensor(values).view(-1, 1, 1).to(image, non_blocking=True)


def imagenet_scaled(image: Tensor) -> Tensor:
    return (image - per_channel((0.485, 0.456, 0.406), image)) / per_channel((0.229, 0.224, 0.225), image)


@dataclass(frozen=True)
class Conv:
    """A convolution that keeps the size, or halves it at stride 2."""

    width: int
    kernel: int = 3
    stride: int = 1
    dilation: int = 1

    def build(self, channels: int) -> list[nn.Module]:
        padding = self.dilation * ((self.kernel - 1) // 2)
        conv = nn.Conv2d(channels, self.width, self.kernel, self.stride, padding, self.dilation)
        nn.init.kaiming_normal_(conv.weight, nonlinearity="linear")
        if channels == self.width and self.stride == 1:
            # These stacks are deep and have no shortcuts. Starting near the identity lets them learn from step one.
            conv.weight.data.mul_(0.1).add_(nn.init.dirac_(torch.empty_like(conv.weight)))
        _zero_bias(conv)
        return [conv]


@dataclass(frozen=True)
class Transposed:
    """A transposed convolution that doubles the size. It starts as bilinear upsampling."""

    width: int
    kernel: int = 4

    def build(self, channels: int) -> list[nn.Module]:
        conv = nn.ConvTranspose2d(channels, self.width, self.kernel, 2, padding=1, output_padding=self.kernel % 2)
        tent = 1 - (torch.arange(self.kernel) - (self.kernel - 1) / 2).abs() / 2
        conv.weight.data = torch.randn(channels, self.width, 1, 1) * (2 / channels) ** 0.5 * tent.outer(tent)
        _zero_bias(conv)
        return [conv]


@dataclass(frozen=True)
class Resized:
    """Nearest-neighbour doubling, then a 3x3 convolution."""

    width: int

    def build(self, channels: int) -> list[nn.Module]:
        return [nn.Upsample(scale_factor=2), *Conv(self.width).build(channels)]


@dataclass(frozen=True)
class Bilinear:
    """A 3x3 convolution, then bilinear doubling. Unlike a transposed convolution, it cannot learn to draw a grid."""

    width: int

    def build(self, channels: int) -> list[nn.Module]:
        return [*Conv(self.width).build(channels), nn.Upsample(scale_factor=2, mode="bilinear")]


Layer = Conv | Transposed | Resized | Bilinear


def doubling(upsample: str, width: int, kernel: int = 4) -> Layer:
    transposed = one_of("upsample", upsample, ("transposed", "bilinear")) == "transposed"
    return Transposed(width, kernel) if transposed else Bilinear(width)


def _zero_bias(conv: nn.Conv2d | nn.ConvTranspose2d) -> None:
    assert conv.bias is not None
    nn.init.zeros_(conv.bias)


def dilated(width: int) -> list[Conv]:
    """GLCIC's middle, which SAAD and CAM took over."""
    return [Conv(width, dilation=dilation) for dilation in (2, 4, 8, 16)]


def stack(
    channels: int, *layers: Layer, activation: Callable[[], nn.Module], batch_norm: bool = False
) -> nn.Sequential:
    """The rows of a layer table, each followed by the activation."""
    modules = []
    for layer in layers:
        modules += [*layer.build(channels), *([nn.BatchNorm2d(layer.width)] if batch_norm else []), activation()]
        channels = layer.width
    return nn.Sequential(*modules)


def relu() -> nn.Module:
    return nn.ReLU(inplace=True)


def leaky_relu() -> nn.Module:
    return nn.LeakyReLU(0.2, inplace=True)
