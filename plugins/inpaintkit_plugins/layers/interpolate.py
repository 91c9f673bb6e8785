"""Smooth interpolation into holes."""

import torch
import torch.nn.functional as F
from torch import Tensor

EXPORTED_LEVELS = 12


def push_pull(image: Tensor, weight: Tensor) -> Tensor:
    """Spread a (B, C, H, W) image smoothly into the places where the (B, 1, H, W) weight is 0.

    Averages go down a pyramid, and each level then takes what it lacks from the one below (Gortler et al.,
    The Lumigraph, 1996). Pixels of weight 1 are kept.
    """
    totals = torch.cat([image * weight, weight], 1)
    pyramid = [totals]
    # A graph's depth cannot follow the size. Levels below a single pixel change nothing.
    for _ in range(EXPORTED_LEVELS if torch.onnx.is_in_onnx_export() else (max(totals.shape[-2:]) - 1).bit_length()):
        pyramid.append(totals := F.avg_pool2d(totals, 2, ceil_mode=True))
    smooth = totals[:, :-1] / totals[:, -1:].clamp_min(1e-12)
    for depth in reversed(range(len(pyramid) - 1)):
        total, share = pyramid[depth][:, :-1], pyramid[depth][:, -1:]
        coarser = _cut_to(total, F.interpolate(smooth, scale_factor=2.0, mode="bilinear"))
        # Below full size, a cell with one known quarter is trusted whole, or the rim would fade too soon.
        smooth = torch.lerp(coarser, total / share.clamp_min(1e-12), (share * (4 if depth else 1)).clamp_max(1))
    return smooth


def _cut_to(wanted: Tensor, maps: Tensor) -> Tensor:
    height, width = wanted.shape[-2:]
    if torch.onnx.is_in_onnx_export():  # which takes a minute to reason about the bounds of nested slices
        return maps.index_select(2, torch.arange(height)).index_select(3, torch.arange(width))
    return maps[..., :height, :width]
