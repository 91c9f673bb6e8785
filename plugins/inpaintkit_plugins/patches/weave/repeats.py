"""Find the shifts under which a whole picture repeats. One patch cannot tell where in a gap a check's corner lies."""

import numpy as np

from inpaintkit_plugins.patches.layout.changes import self_differences
from inpaintkit_plugins.patches.layout.grid import PatchGrid
from inpaintkit_plugins.patches.planes import fast_size

TOLERANCE = 0.35  # a repeat differs by under this share of what a shift of one pixel does
LEAST_OVERLAP = 0.2
MOST_SHIFTS = 256


def follow_repeats(grid: PatchGrid, plane: np.ndarray, known: np.ndarray) -> bool:
    """If the (H, W) `plane` repeats, point each patch at a known repeat of itself, and return True."""
    size = fast_size(*(2 * side for side in plane.shape))
    error, pairs = self_differences(plane[None] - plane[known].mean(), known.astype(np.float32), size)
    error /= np.maximum(pairs, 1)
    error[0, 0] = limit = TOLERANCE * max(error[0, 1], error[1, 0])
    found = np.argwhere((error < limit) & (pairs > LEAST_OVERLAP * pairs[0, 0]))
    if limit <= 0 or not len(found):
        return False
    found = found[:: 1 + len(found) // MOST_SHIFTS].T
    down, across = ((lag + side // 2) % side - side // 2 for lag, side in zip(found, size, strict=True))
    rows = np.clip(grid.corners[0, :, None] + down, 0, grid.height - grid.side)
    columns = np.clip(grid.corners[1, :, None] + across, 0, grid.width - grid.side)
    places = np.minimum(rows * grid.width + columns, grid.last_place)
    barred = grid.barred[places] + error[*found] / limit * 1e-3
    best = np.arange(grid.count), barred.argmin(1)
    usable = barred[best] < 0.5
    grid.origin[usable], grid.cost[usable] = places[best][usable], 1e-3
    return True
