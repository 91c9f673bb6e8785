"""Yu et al., "Generative Image Inpainting with Contextual Attention" (CAM, or DeepFill v1; CVPR 2018).

The layers follow the authors' code. Our departures: each picture has its own hole, where that code has one per batch;
and patches that touch the hole are left out of the softmax, where that code zeroes their scores. With `copy_detail`,
the attention also pastes the picture's own fine detail, at a learned strength. The paper's decoder has to learn to draw
that from pasted features, which a run of minutes does not teach it.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit_plugins.generators.network import Head, Network, seeking_edges
from inpaintkit_plugins.layers.elu import ELU
from inpaintkit_plugins.layers.ops import Conv, Layer, Resized, dilated, relu, stack

SHARPNESS = 10
EVEN = torch.full((4,), 0.5)
# An even mean of four patches would halve the detail.
BELL = torch.sin(torch.pi * (torch.arange(16) + 0.5) / 16).square()


def attention(features: Tensor, hole: Tensor) -> Tensor:
    """(B, N places, N sources) weights, from every second feature to those outside the hole; zeros if none is."""
    halved = features[..., ::2, ::2]
    height, width = halved.shape[-2:]
    patches = F.unfold(halved, 3, padding=1)  # (B, 9C, N)
    scores = patches.mT @ F.normalize(patches, dim=1, eps=1e-4)
    by_columns = _fused(scores).view(-1, height, width, height, width).permute(0, 2, 1, 4, 3).reshape(scores.shape)
    scores = _fused(by_columns).view(-1, width, height, width, height).permute(0, 2, 1, 4, 3).reshape(scores.shape)

    barred = F.max_pool2d(F.max_pool2d(hole, int(hole.shape[-1] // width)), 3, 1, 1).flatten(2) > 0  # (B, 1, N)
    return (SHARPNESS * scores).masked_fill(barred, torch.finfo(scores.dtype).min).softmax(2) * ~barred


def paste(maps: Tensor, weights: Tensor, window: Tensor) -> Tensor:
    """Rebuild (B, C, H, W) maps from their own patches, which overlap by half and fade by the 1-D `window`."""
    side = len(window)
    grid: dict[str, Any] = {"kernel_size": side, "padding": side // 4, "stride": side // 2}
    pasted = F.unfold(maps, **grid) @ weights.mT  # (B, C * side * side, N places)
    fade = window.outer(window).to(pasted).view(-1, 1).repeat(maps.shape[1], 1)
    return F.fold(pasted * fade, maps.shape[-2:], **grid)


def _fused(scores: Tensor) -> Tensor:
    """Add the scores of the previous and the next place for the previous and the next source, for coherent copies."""
    padded = F.pad(scores, (1, 1, 1, 1))
    return scores + padded[:, :-2, :-2] + padded[:, 2:, 2:]


class ContextualAttention(Network):
    """The outputs are "coarse" and "image"."""

    multiple = 8
    window = 384  # attention's cost grows with the square of the area

    def __init__(self, width: int = 32, start: str = "paper", noise: bool = False, copy_detail: bool = False) -> None:
        super().__init__(start, noise)
        full, half, quarter = width, 2 * width, 4 * width

        def encoder(first: int, second: int, *rest: Conv) -> nn.Sequential:
            down = [Conv(full, kernel=5), Conv(first, stride=2), Conv(half), Conv(second, stride=2), Conv(quarter)]
            return seeking_edges(stack(self.planes + 1, *down, *rest, activation=ELU))

        def tail(channels: int) -> nn.Sequential:
            up: list[Layer] = [Conv(quarter), Conv(quarter), Resized(half), Conv(half), Resized(full), Conv(full // 2)]
            return stack(channels, *up, activation=ELU)

        self.coarse = encoder(half, quarter, Conv(quarter), *dilated(quarter)) + tail(quarter)
        self.dilated = encoder(full, half, Conv(quarter), *dilated(quarter))
        self.before_attention = encoder(full, quarter) + stack(quarter, Conv(quarter), activation=relu)
        self.after_attention = stack(quarter, Conv(quarter), Conv(quarter), activation=ELU)
        self.fine = tail(2 * quarter)
        self.coarse_head = Head(nn.Conv2d(full // 2, 3, 3, padding=1), start, squash=F.hardtanh)
        self.fine_head = Head(nn.Conv2d(full // 2, 3, 3, padding=1), start, squash=F.hardtanh)
        self.strength = nn.Conv2d(full // 2, 1, 1) if copy_detail else None

    def inputs(self, canvas: Tensor, hole: Tensor) -> Tensor:
        """A plane of ones tells the border from the padding."""
        return super().inputs(torch.cat([canvas, torch.ones_like(hole)], 1), hole)

    def paint(self, output: str, canvas: Tensor, hole: Tensor) -> dict[str, Tensor]:
        coarse = self.coarse_head(self.coarse(self.inputs(canvas, hole)), canvas, hole)
        if output == "coarse":
            return {"coarse": coarse}
        canvas = torch.lerp(canvas, coarse, hole)
        inputs = self.inputs(canvas, hole)
        features = self.before_attention(inputs)
        weights = attention(features, hole)
        copied = paste(features, weights, EVEN).contiguous(memory_format=torch.channels_last)
        features = self.fine(torch.cat([self.dilated(inputs), self.after_attention(copied)], 1))
        image = self.fine_head(features, canvas, hole)
        if self.strength is not None:
            detail = canvas - F.interpolate(F.avg_pool2d(canvas, 8), scale_factor=8, mode="bilinear")
            image = image + hole * 2 * self.strength(features).sigmoid() * paste(detail, weights, BELL)
        return {"coarse": coarse, "image": image}
