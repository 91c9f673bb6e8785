import torch
from torch import nn

from inpaintkit.interfaces import Discriminator, Generator, Loss


class Shallow(Generator):
    context = 15  # the sum of the dilations

    def __init__(self, width=16):
        super().__init__()
        self.layers = nn.Sequential()
        for channels, dilation in ((4, 1), (width, 2), (width, 4), (width, 8)):
            self.layers.extend([nn.Conv2d(channels, width, 3, padding="same", dilation=dilation), nn.ELU()])
        self.layers.append(nn.Conv2d(width, 3, 1))

    def forward(self, image, hole):
        mean = image.sum((2, 3), keepdim=True) / (1 - hole).sum((2, 3), keepdim=True).clamp_min(1)
        return {"image": mean + self.layers(torch.cat([(image - mean) * (1 - hole), hole], 1))}


class SmallPatch(Discriminator):
    def __init__(self, width=16):
        super().__init__()
        self.layers = nn.Sequential(nn.Conv2d(3, width, 4, 2), nn.LeakyReLU(0.2), nn.Conv2d(width, 1, 4, 2))

    def forward(self, image, hole):
        return [self.layers(2 * image - 1)]


class Edges(Loss):
    def generator(self, pair, discriminator):
        error = pair.fake - pair.truth
        down, across = error.diff(dim=2, append=error[:, :, -1:]), error.diff(dim=3, append=error[..., -1:])
        return pair.mean(down.abs() + across.abs())
