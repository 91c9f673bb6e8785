"""A small generator in the manner of LaMa (Suvorov et al., 2022): each block also convolves the picture's spectrum."""

import torch
from torch import nn

from inpaintkit.interfaces import Generator


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.near = nn.Conv2d(width, width, 3, padding=1)
        self.far = nn.Sequential(nn.Conv2d(2 * width, 2 * width, 1), nn.ReLU(), nn.Conv2d(2 * width, 2 * width, 1))

    def forward(self, features):
        spectrum = torch.fft.rfft2(features, norm="ortho")
        spectrum = torch.complex(*self.far(torch.cat([spectrum.real, spectrum.imag], 1)).chunk(2, 1))
        return features + (self.near(features) + torch.fft.irfft2(spectrum, features.shape[-2:], norm="ortho")).relu()


class Fourier(Generator):
    multiple = 2

    def __init__(self, width=24, blocks=3):
        super().__init__()
        middle = (Block(width) for _ in range(blocks))
        self.layers = nn.Sequential(nn.Conv2d(4, width, 4, 2, 1), *middle, nn.ConvTranspose2d(width, 3, 4, 2, 1))

    def forward(self, image, hole):
        return {"image": self.layers(torch.cat([image, hole], 1)).sigmoid()}
