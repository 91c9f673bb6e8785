"""Pathak et al., "Context Encoders: Feature Learning by Inpainting" (CE, CVPR 2016).

This is the free-mask version of the authors' code, which predicts every pixel of a 128x128 picture from one code.
Our departures: at `size = 256` it has one more stride-2 layer on each side; the hole is mid-grey, not the dataset's
mean colour; and with a `start` other than "paper" the hole is a fourth input channel, since the start hides it.
No grain fits through the code, so `noise` enters after the decoder, with three more layers to shape it.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit import InpaintError
from inpaintkit_plugins.generators.network import Head, Network, seeking_edges
from inpaintkit_plugins.layers.ops import Conv, Transposed, leaky_relu, relu, stack

SIZES = (64, 128, 256, 512)


class ContextEncoder(Network):
    def __init__(
        self, width: int = 64, code: int = 4000, size: int = 256, start: str = "paper", noise: bool = False
    ) -> None:
        super().__init__(start, noise)
        if size not in SIZES:
            raise InpaintError(f"The context encoder's size must be one of {SIZES}, not {size}.")
        self.size, self.planes = size, 3 if start == "paper" else 4
        # After the first layer, these take the picture down to 4x4.
        widths = [width] * SIZES.index(size) + [2 * width, 4 * width, 8 * width]
        self.encoder = nn.Sequential(
            seeking_edges(stack(self.planes, Conv(width, 4, 2), activation=leaky_relu)),
            stack(width, *(Conv(each, 4, 2) for each in widths), activation=leaky_relu, batch_norm=True),
        )
        # The 4x4 convolutions to and from the 1x1 code, as the matrix products that they are.
        self.bottleneck = nn.Sequential(
            nn.Flatten(),
            nn.Linear(16 * widths[-1], code, bias=False),
            nn.BatchNorm1d(code),
            leaky_relu(),
            nn.Linear(code, 16 * widths[-1], bias=False),
            nn.Unflatten(1, (widths[-1], 4, 4)),
            nn.BatchNorm2d(widths[-1]),
            relu(),
        )
        upward = [*widths[-2::-1], width]
        self.decoder = stack(widths[-1], *map(Transposed, upward), activation=relu, batch_norm=True)
        self.grain = (
            stack(width + 4, Conv(width), Conv(width, dilation=2), Conv(width), activation=leaky_relu)
            if noise
            else None
        )
        self.head = Head(nn.ConvTranspose2d(width, 3, 4, stride=2, padding=1), start)

    def paint(self, output: str, canvas: Tensor, hole: Tensor) -> dict[str, Tensor]:
        if canvas.shape[-2:] != (self.size, self.size):
            raise InpaintError(f"This context encoder takes {self.size}x{self.size} pictures. Use size = {self.size}.")
        inputs = self.inputs(canvas, hole)
        features = self.bottleneck(self.encoder(inputs[:, : self.planes]))
        features = self.decoder(features.contiguous(memory_format=torch.channels_last))
        if self.grain:
            features = self.grain(torch.cat([features, F.pixel_unshuffle(inputs[:, -1:], 2)], 1))
        return {"image": self.head(features, canvas, hole)}
