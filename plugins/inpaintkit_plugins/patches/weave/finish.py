"""The learned part: it weighs the drafts against each other, and mends the join at the rim.

Away from the rim it sets only smooth gains on the drafts' own detail, so it has no way to draw a grid or noise. It sees
one mean channel, divided by the local contrast, so it serves any number of channels in any units.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit_plugins.patches.weave.planes import double, halve
from inpaintkit_plugins.patches.weave.synthesis import Drafts
from inpaintkit_plugins.patches.weave.unet import UNet

RIM_REACH = 10  # pixels into the hole within which it may draw
BRIDGE_REACH = 24  # further in, straight lines would show as streaks
GUIDE_REACH = 40  # further in, the guide would wash out the structure of a large hole
EASE_IN = 6  # the smoothest predictions set in over this depth, or they would outline the hole
TINY = 2e-3  # half an 8-bit step: contrast below this counts as none
FINE_CHANGES, COARSE_CHANGES, INPUTS = 4, 6, 36


class Finish(nn.Module):
    multiple = 16

    def __init__(self, width: int) -> None:
        super().__init__()
        self.network = UNet(INPUTS, FINE_CHANGES + COARSE_CHANGES + 2, width)

    def forward(self, image: Tensor, hole: Tensor, drafts: Drafts) -> tuple[Tensor, Tensor]:
        """The fill, and its expected absolute error."""
        options, freedom = _Options(image, hole, drafts), drafts.inexact
        rim, outputs = self.network(options.seen)
        fine_gains, coarse_gains, tone, error = double(outputs).split([FINE_CHANGES, COARSE_CHANGES, 1, 1], 1)
        amplitude = freedom * options.contrast

        coarse = options.colour * (tone * amplitude)
        for gain, change in zip((coarse_gains * freedom).split(1, 1), options.coarse, strict=True):
            coarse.addcmul_(gain, change)
        fill = (
            double(coarse)
            .add_(options.copy)
            .addcmul_(options.colour, _without_grid(rim) * options.nearness * double(amplitude))
        )
        for gain, change in zip(double(fine_gains * freedom).split(1, 1), options.fine, strict=True):
            fill.addcmul_(gain, change)
        return fill, double(error.clamp(-5, 5).exp() * (options.contrast + drafts.evidence[:, :1]) * (0.1 + freedom))


class _Options:
    """The copy, the changes that may be added to it at full and at half size, and what the network sees of them."""

    def __init__(self, image: Tensor, hole: Tensor, drafts: Drafts) -> None:
        self.copy = copy = torch.addcmul(image, drafts.sharp, hole)
        half, half_hole, half_depth = halve(copy), halve(hole), halve(drafts.depth)
        quarter = halve(half)
        blurred, smooth = double(quarter), double(double(halve(quarter)))
        miss, ring = copy - drafts.sharp, (F.max_pool2d(half_hole, 3, 1, 1) > 0) * (1 - half_hole)
        seam = double(halve(halve(torch.cat([halve(miss), ring], 1))), times=2)
        bridging, self.nearness = (
            (1 - drafts.depth / reach).clamp_min_(0) * hole for reach in (BRIDGE_REACH, RIM_REACH)
        )
        self.fine = [
            copy - double(half),
            (drafts.sharp - drafts.soft).mul_(hole),
            (drafts.bridged - copy).mul_(bridging),
            drafts.mend * bridging,
        ]
        inside = (half_depth / EASE_IN).clamp_max_(1)
        self.coarse = [
            half - blurred,
            blurred - smooth,
            drafts.expected - half,
            (drafts.expected_coarse - blurred) * inside,
            (drafts.guide - smooth) * (inside / (1 + (half_depth / GUIDE_REACH).square())),
            seam[:, :-1] / (seam[:, -1:] + 0.03),
        ]

        fine, coarse = _greys([self.fine[0], miss, *self.fine[1:]]), _greys(self.coarse)
        self.colour = _main_colour(self.coarse[0], coarse[:, :1])
        energy = halve(fine[:, :1].abs())
        self.contrast = double(halve(halve(energy + coarse[:, :1].abs() + 0.5 * coarse[:, 1:2].abs())), times=2) + TINY
        seen = [
            F.pixel_unshuffle(torch.cat([fine.div_(double(self.contrast)).clamp_(-6, 6), 2 * self.nearness], 1), 2),
            (coarse / self.contrast).clamp_(-6, 6) / 2,
            ((torch.cat([energy, drafts.evidence], 1) + TINY / 4) / self.contrast).log_() / 2,
            (self.contrast / 0.03).log_() / 2,
            half_depth.clamp_max(GUIDE_REACH).log1p_() / 2,
        ]
        self.seen = torch.cat(seen, 1)


def _without_grid(plane: Tensor) -> Tensor:
    """Remove patterns with a period of two pixels, which the network would draw to pass for grain."""
    plane = F.pad(plane, (1, 1, 1, 1), "replicate")
    plane = (plane[..., 2:, :] + plane[..., :-2, :]).add_(plane[..., 1:-1, :], alpha=2)
    return (plane[..., 2:] + plane[..., :-2]).add_(plane[..., 1:-1], alpha=2).div_(16)


def _greys(pictures: list[Tensor]) -> Tensor:
    return torch.cat([picture.mean(1, keepdim=True) for picture in pictures], 1)


def _main_colour(band: Tensor, grey: Tensor) -> Tensor:
    """How each channel moves when their mean does, as (B, C, 1, 1)."""
    return ((band * grey).mean((2, 3), keepdim=True) + 1e-8) / (grey.square().mean((2, 3), keepdim=True) + 1e-8)
