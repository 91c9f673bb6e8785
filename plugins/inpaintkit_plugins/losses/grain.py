"""A loss of ours against blur, which the reconstruction losses reward."""

import torch
import torch.nn.functional as F
from torch import Tensor

from inpaintkit.interfaces import Discriminator, Loss, Pair
from inpaintkit_plugins.layers.ops import fine_detail, weighted_mean


class Grain(Loss):
    """How far each image's detail, at `scales` octaves, lies outside `least` to `most` times the truth's."""

    def __init__(self, scales: int = 2, least: float = 1.0, most: float = 1.0) -> None:
        super().__init__()
        self.scales, self.least, self.most = scales, least, most

    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor:
        grey = torch.cat([pair.fake.mean(1, keepdim=True), pair.truth.mean(1, keepdim=True)], 1)
        ratios = []
        for octave in range(self.scales):
            detail = fine_detail(F.avg_pool2d(grey, 2**octave), 5).abs()
            fake, real = (weighted_mean(detail, F.avg_pool2d(pair.region, 2**octave)) + 1e-3).unbind(1)
            ratio = fake / real
            ratios.append((ratio / ratio.detach().clamp(self.least, self.most)).log().abs().mean())
        return torch.stack(ratios).mean()
