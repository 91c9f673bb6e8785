"""The finish's network. It starts as the zero function, so untrained it changes nothing."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def _conv(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, stride, padding=1)


def _silent(conv: nn.Conv2d) -> nn.Conv2d:
    for weight in conv.parameters():
        nn.init.zeros_(weight)
    return conv


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = _conv(width, width), _silent(_conv(width, width))

    def forward(self, maps: Tensor) -> Tensor:
        return self.second(F.relu_(self.first(maps))).add_(maps)


class UNet(nn.Module):
    def __init__(self, inputs: int, outputs: int, width: int) -> None:
        super().__init__()
        widths = (width, 2 * width, 3 * width, 4 * width)
        self.stem = _conv(inputs, width)
        self.down = nn.ModuleList(
            nn.Sequential(_conv(fine, coarse, 2), Block(coarse)) for fine, coarse in pairwise(widths)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(map(Block, widths[:-1]))
        self.rim = _silent(_conv(width, 4))
        self.gains = _silent(_conv(widths[1], outputs))
        self.to(memory_format=torch.channels_last)

    def forward(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        """One plane at twice the input's size, and `outputs` planes at half of it."""
        levels = [self.stem(maps.contiguous(memory_format=torch.channels_last))]
        for down in self.down:
            levels.append(down(levels[-1]))
        for level in reversed(range(len(self.up))):
            coarser = F.interpolate(self.narrow[level](levels[level + 1]), scale_factor=2.0, mode="bilinear")
            levels[level] = self.up[level](levels[level] + coarser)
        return F.pixel_shuffle(self.rim(levels[0]).contiguous(), 2).float(), self.gains(levels[1]).contiguous().float()
