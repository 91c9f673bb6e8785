"""Yu et al., "Generative Image Inpainting with Contextual Attention" (CAM, or DeepFill v1; CVPR 2018).

The layers follow the authors' code. Our departures: each picture has its own hole, where that code has one per batch;
and patches that touch the hole are left out of the softmax, where that code zeroes their scores.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit_plugins.generators.network import Head, Network, seeking_edges
from inpaintkit_plugins.ops import Conv, Layer, Resized, dilated, elu, relu, stack

SHARPNESS = 10


def attend(features: Tensor, hole: Tensor) -> Tensor:
    """Rebuild (B, C, H, W) features from their own patches outside the hole; zeros if there is no such patch."""
    halved = features[..., ::2, ::2]
    height, width = halved.shape[-2:]
    patches = F.unfold(halved, 3, padding=1)  # (B, 9C, N)
    scores = patches.mT @ F.normalize(patches, dim=1, eps=1e-4)  # (B, N places, N sources)
    by_columns = _fused(scores).view(-1, height, width, height, width).permute(0, 2, 1, 4, 3).reshape(scores.shape)
    scores = _fused(by_columns).view(-1, width, height, width, height).permute(0, 2, 1, 4, 3).reshape(scores.shape)

    barred = F.max_pool2d(F.adaptive_max_pool2d(hole, (height, width)), 3, 1, 1).flatten(2) > 0  # (B, 1, N)
    weights = (SHARPNESS * scores).masked_fill(barred, torch.finfo(scores.dtype).min).softmax(2) * ~barred
    pasted = F.unfold(features, 4, padding=1, stride=2) @ weights.mT  # (B, 16C, N places)
    return F.fold(pasted, features.shape[-2:], 4, padding=1, stride=2) / 4


def _fused(scores: Tensor) -> Tensor:
    """Add the scores of the previous and the next place for the previous and the next source, for coherent copies."""
    padded = F.pad(scores, (1, 1, 1, 1))
    return scores + padded[:, :-2, :-2] + padded[:, 2:, 2:]


class ContextualAttention(Network):
    """The outputs are "coarse" and "image"."""

    multiple = 8
    window = 384  # attention's cost grows with the square of the area

    def __init__(self, width: int = 32, start: str = "paper", noise: bool = False, repaint: bool = False) -> None:
        super().__init__(start, noise)
        full, half, quarter = width, 2 * width, 4 * width

        def encoder(first: int, second: int, *rest: Conv) -> nn.Sequential:
            down = [Conv(full, kernel=5), Conv(first, stride=2), Conv(half), Conv(second, stride=2), Conv(quarter)]
            return seeking_edges(stack(self.planes + 1, *down, *rest, activation=elu))

        def tail(channels: int) -> nn.Sequential:
            up: list[Layer] = [Conv(quarter), Conv(quarter), Resized(half), Conv(half), Resized(full), Conv(full // 2)]
            return stack(channels, *up, activation=elu)

        self.coarse = encoder(half, quarter, Conv(quarter), *dilated(quarter)) + tail(quarter)
        self.dilated = encoder(full, half, Conv(quarter), *dilated(quarter))
        self.before_attention = encoder(full, quarter) + stack(quarter, Conv(quarter), activation=relu)
        self.after_attention = stack(quarter, Conv(quarter), Conv(quarter), activation=elu)
        self.fine = tail(2 * quarter)
        self.coarse_head = Head(nn.Conv2d(full // 2, 3, 3, padding=1), start, squash=F.hardtanh)
        self.fine_head = Head(nn.Conv2d(full // 2, 3, 3, padding=1), start, squash=F.hardtanh, repaint=repaint)

    def inputs(self, canvas: Tensor, hole: Tensor) -> Tensor:
        """A plane of ones tells the border from the padding."""
        return super().inputs(torch.cat([canvas, torch.ones_like(hole)], 1), hole)

    def paint(self, output: str, canvas: Tensor, hole: Tensor) -> dict[str, Tensor]:
        coarse = self.coarse_head(self.coarse(self.inputs(canvas, hole)), canvas, hole)
        if output == "coarse":
            return {"coarse": coarse}
        canvas = torch.lerp(canvas, coarse, hole)
        inputs = self.inputs(canvas, hole)
        copied = attend(self.before_attention(inputs), hole).contiguous(memory_format=torch.channels_last)
        features = torch.cat([self.dilated(inputs), self.after_attention(copied)], 1)
        return {"coarse": coarse, "image": self.fine_head(self.fine(features), canvas, hole)}
