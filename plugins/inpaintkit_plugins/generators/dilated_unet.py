"""The generator of Ben Saad et al., "Where is the Fake? Patch-Wise Supervised GANs for Texture Inpainting"
(SAAD, arXiv:1911.02274).

From the paper: a U-Net with long skips, stride-2 convolutions and a dilated middle.
Our guesses: the layer table, which follows GLCIC's layout, with ELU and no normalisation.
Our departure: the hole is a fourth input channel, where the paper's formula has the masked picture alone.
"""

import torch
from torch import Tensor, nn

from inpaintkit_plugins.generators.network import Head, Network, seeking_edges
from inpaintkit_plugins.layers.elu import ELU
from inpaintkit_plugins.layers.ops import Conv, dilated, doubling, stack


class DilatedUNet(Network):
    multiple = 4

    def __init__(
        self, width: int = 32, start: str = "paper", noise: bool = False, upsample: str = "transposed"
    ) -> None:
        super().__init__(start, noise)
        full, half, quarter = width, 2 * width, 4 * width
        to_half, to_full = doubling(upsample, half), doubling(upsample, full)
        self.encode_full = seeking_edges(stack(self.planes, Conv(full, kernel=5), activation=ELU))
        self.encode_half = stack(full, Conv(half, stride=2), Conv(half), activation=ELU)
        self.encode_quarter = stack(half, Conv(quarter, stride=2), Conv(quarter), Conv(quarter), activation=ELU)
        self.middle = stack(quarter, *dilated(quarter), activation=ELU)
        self.decode_quarter = stack(2 * quarter, Conv(quarter), Conv(quarter), to_half, activation=ELU)
        self.decode_half = stack(2 * half, Conv(half), to_full, activation=ELU)
        self.decode_full = stack(2 * full, Conv(full // 2), activation=ELU)
        self.head = Head(nn.Conv2d(full // 2, 3, 3, padding=1), start)

    def paint(self, output: str, canvas: Tensor, hole: Tensor) -> dict[str, Tensor]:
        full = self.encode_full(self.inputs(canvas, hole))
        half = self.encode_half(full)
        quarter = self.encode_quarter(half)
        features = self.decode_quarter(torch.cat([self.middle(quarter), quarter], 1))
        features = self.decode_half(torch.cat([features, half], 1))
        features = self.decode_full(torch.cat([features, full], 1))
        return {"image": self.head(features, canvas, hole)}
