"""Smooth interpolation into holes."""

import torch
import torch.nn.functional as F
from torch import Tensor


def push_pull(image: Tensor, weight: Tensor) -> Tensor:
    """Spread a (B, C, H, W) image smoothly into the places where the (B, 1, H, W) weight is 0.

    Averages go down a pyramid, and each level then takes what it lacks from the one below (Gortler et al.,
    The Lumigraph, 1996). Pixels of weight 1 are kept.
    """
    totals = torch.cat([image * weight, weight], 1)
    pyramid = [totals]
    while max(totals.shape[-2:]) > 1:
        pyramid.append(totals := F.avg_pool2d(totals, 2, ceil_mode=True))
    smooth = totals[:, :-1] / totals[:, -1:].clamp_min(1e-12)
    for depth in reversed(range(len(pyramid) - 1)):
        total, share = pyramid[depth][:, :-1], pyramid[depth][:, -1:]
        coarser = F.interpolate(smooth, scale_factor=2.0, mode="bilinear")[..., : total.shape[-2], : total.shape[-1]]
        # Below full size, a cell with one known quarter is trusted whole, or the rim would fade too soon.
        smooth = torch.lerp(coarser, total / share.clamp_min(1e-12), (share * (4 if depth else 1)).clamp_max(1))
    return smooth
