"""Flow matching (Lipman et al., 2023): learn the velocity along straight lines from noise to the truth."""

import torch
from torch import nn

from inpaintkit.interfaces import Generator

GAIN = 6  # brings a texture's contrast near that of the noise


def known_mean(image, hole):
    return (image * (1 - hole)).sum((2, 3), keepdim=True) / (1 - hole).sum((2, 3), keepdim=True).clamp_min(1)


class Flow(Generator):
    """`steps` changes no weight, so `from_pretrained(folder, steps=32)` may choose another."""

    varies = True

    def __init__(self, width=32, steps=8):
        super().__init__()
        self.steps, self.first, self.last = steps, nn.Conv2d(5, width, 3, padding=1), nn.Conv2d(width, 3, 3, padding=1)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.SiLU(), nn.Conv2d(width, width, 3, padding="same", dilation=dilation))
            for dilation in (1, 2, 4, 8, 1)
        )

    def velocity(self, picture, hole, time):
        features = self.first(torch.cat([picture, hole, hole * time], 1))
        for block in self.blocks:
            features = features + block(features)
        return self.last(features)

    def training_pass(self, output, truth, hole, draft):
        """One random point on the way. The recipe's loss compares the pair."""
        end = GAIN * (truth - known_mean(truth, hole))
        noise, time = torch.randn_like(end), torch.rand_like(end[:, :1, :1, :1])
        picture = end.lerp(noise, hole * (1 - time))
        return {"velocity": (self.velocity(picture, hole, time), end - noise)}

    def forward(self, image, hole):
        """The whole way, by Euler's method. The core has seeded torch's random numbers."""
        mean = known_mean(image, hole)
        picture = (GAIN * (image - mean)).lerp(torch.randn_like(image), hole)
        for step in range(self.steps):
            picture = picture + hole * self.velocity(picture, hole, step / self.steps) / self.steps
        return {"image": mean + picture / GAIN}
