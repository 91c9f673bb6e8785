"""Operations on (..., C, H, W) tensors, which pass gradients."""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor


def halve(planes: Tensor) -> Tensor:
    if planes.shape[-2] % 2 or planes.shape[-1] % 2:
        return F.avg_pool2d(planes, 2, ceil_mode=True)
    rows = planes[..., ::2, :] + planes[..., 1::2, :]  # several times faster than pooling
    return (rows[..., ::2] + rows[..., 1::2]).mul_(0.25)


def double(planes: Tensor, shape: Sequence[int] | None = None, times: int = 1) -> Tensor:
    """Undo `halve`. `shape` is the height and width before it, which may have been odd."""
    # Plane by plane, since torch takes a slower path for three channels.
    larger = F.interpolate(planes.flatten(0, -3)[:, None], scale_factor=2.0**times, mode="bilinear")
    larger = larger.view(*planes.shape[:-2], *larger.shape[-2:])
    return larger if shape is None else larger[..., : shape[0], : shape[1]]
