"""Follow the shifts under which a whole picture repeats. One patch cannot tell where in a gap a check's corner lies."""

import numpy as np

from inpaintkit_plugins.patches.layout.changes import repeats
from inpaintkit_plugins.patches.layout.grid import PatchGrid

TOLERANCE = 0.35  # a repeat differs by under this share of what a shift of one pixel does


def follow_repeats(grid: PatchGrid, plane: np.ndarray, known: np.ndarray) -> bool:
    """If the (H, W) `plane` repeats, point each patch at a known repeat of itself, and return True."""
    (down, across), changes = repeats(plane, known, TOLERANCE)
    if not len(down):
        return False
    rows = np.clip(grid.corners[0, :, None] + down, 0, grid.height - grid.side)
    columns = np.clip(grid.corners[1, :, None] + across, 0, grid.width - grid.side)
    places = np.minimum(rows * grid.width + columns, grid.last_place)
    barred = grid.barred[places]
    best = np.arange(grid.count), (barred + 1e-3 * changes).argmin(1)  # of the known repeats, the most exact
    usable = barred[best] < 0.5
    grid.origin[usable], grid.cost[usable] = places[best][usable], 1e-3
    return True
