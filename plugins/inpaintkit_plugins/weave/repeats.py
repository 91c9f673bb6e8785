"""Find the shifts under which a whole picture repeats. One patch cannot tell where in a gap a check's corner lies."""

import cv2
import torch
from torch import Tensor
from torch.fft import irfft2, rfft2

from inpaintkit_plugins.weave.patches import PatchGrid

TOLERANCE = 0.35  # a repeat differs by under this share of what a shift of one pixel does
LEAST_OVERLAP = 0.2
MOST_SHIFTS = 256


def follow_repeats(grid: PatchGrid, plane: Tensor, known: Tensor) -> bool:
    """If the (H, W) `plane` repeats, point each patch at a known repeat of itself, and return True."""
    size = [cv2.getOptimalDFTSize(2 * side) for side in plane.shape]
    centred = (plane - plane[known > 0].mean()) * known
    values, squares, weights = (rfft2(part, size) for part in (centred, centred.square(), known))
    pairs = irfft2(weights * weights.conj(), size)
    error = irfft2(2 * (squares * weights.conj()).real - 2 * values * values.conj(), size) / pairs.clamp_min(1)
    limit = TOLERANCE * max(error[0, 1], error[1, 0])
    error[0, 0] = limit
    found = ((error < limit) & (pairs > LEAST_OVERLAP * pairs[0, 0])).nonzero()
    if not len(found):
        return False
    found = found[:: 1 + len(found) // MOST_SHIFTS]
    down, across = ((lag + side // 2) % side - side // 2 for lag, side in zip(found.T, size, strict=True))
    rows = (grid.corners[0, :, None] + down).clamp_(0, grid.height - grid.side)
    columns = (grid.corners[1, :, None] + across).clamp_(0, grid.width - grid.side)
    places = rows.mul_(grid.width).add_(columns).clamp_max_(grid.last_place)
    missing, best = grid.missing.take(places).add_(error[*found.T] / limit * 1e-3).min(1)
    usable = missing < 0.5
    grid.source = torch.where(usable, places.gather(1, best[:, None])[:, 0], grid.source)
    grid.cost = torch.where(usable, 1e-3, grid.cost)
    return True
