"""The 70-pixel PatchGAN of Isola et al., "Image-to-Image Translation with Conditional Adversarial Networks"
(CVPR 2017). TMGAN gives it the region normalisation of Yu et al., "Region Normalization for Image Inpainting"
(AAAI 2020).

Our guess: TMGAN's is the basic form, RN-B, with statistics per image and each shift kept in its own region.
Our departure: TMGAN normalises "all" layers. We leave out the first and the last, as pix2pix does, because
normalising a region hides a colour shift in it.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from inpaintkit import InpaintError
from inpaintkit_plugins.discriminators.critic import Critic
from inpaintkit_plugins.layers.ops import one_of, weighted_mean

NORMS = ("plain", "region", "spectral", "none")
SMALLEST = 24


class RegionNorm(nn.Module):
    """Standardises the hole and the known pixels apart, each with its own gain and shift."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.zeros(2, width, 1, 1))
        self.shift = nn.Parameter(torch.zeros(2, width, 1, 1))

    def forward(self, features: Tensor, hole: Tensor) -> Tensor:
        hole = F.interpolate(hole, features.shape[-2:], mode="nearest-exact")
        result = torch.zeros_like(features)
        for region, gain, shift in zip((hole, 1 - hole), self.gain, self.shift, strict=True):
            centred = features - weighted_mean(features, region)
            scale = (1 + gain) * (weighted_mean(centred.square(), region) + 1e-5).rsqrt()
            result = result + region * (centred * scale + shift)
        return result


class PatchGAN(Critic):
    """`norm` is "plain" (instance normalisation), "region", "spectral" (on every layer's weights) or "none"."""

    def __init__(self, width: int = 64, norm: str = "plain", detail: bool = False) -> None:
        super().__init__(detail)
        self.norm = one_of("norm", norm, NORMS)
        widths = [3, width, 2 * width, 4 * width, 8 * width, 1]
        convs = [nn.Conv2d(widths[n], widths[n + 1], 4, stride, padding=1) for n, stride in enumerate((2, 2, 2, 1, 1))]
        self.convs = nn.ModuleList(map(spectral_norm, convs) if norm == "spectral" else convs)
        self.regions = nn.ModuleList(map(RegionNorm, widths[2:5] if norm == "region" else []))

    def judge(self, picture: Tensor, hole: Tensor) -> list[Tensor]:
        if min(picture.shape[-2:]) < SMALLEST:
            raise InpaintError(f"PatchGAN needs an output of at least {SMALLEST} pixels. Raise the stage's size.")
        first, *middle, last = self.convs
        features = F.leaky_relu(first(picture), 0.2)
        for index, conv in enumerate(middle):
            features = conv(features)
            if self.norm == "region":
                features = self.regions[index](features, hole)
            elif self.norm == "plain":
                features = F.instance_norm(features)
            features = F.leaky_relu(features, 0.2)
        return [last(features)]
