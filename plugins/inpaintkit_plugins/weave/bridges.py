"""Straight-line interpolation across a hole, along its rows and columns.

It is the best answer where a gap is thin and the data smooth, and it carries beds and grain across from the rim.
"""

import numpy as np
from torch import Tensor

from inpaintkit_plugins.weave.patches import PatchGrid, pick


class Bridges:
    def __init__(self, grid: PatchGrid, roughness: Tensor) -> None:
        """`roughness` is the mean gradient across and down. A short bridge along the smoother axis counts most."""
        self.grid = grid
        across, down = _ends(grid.hole), _ends(np.ascontiguousarray(grid.hole.T))
        # Both lists hold the same pixels, in different orders.
        order = np.empty(grid.hole.size, np.int32)
        turned = down % grid.height * grid.width + down // grid.height
        order[turned[0]] = np.arange(down.shape[1])
        self.places = grid.tensor(across[0])
        self.ends = grid.tensor(np.concatenate([across[1:], turned[1:, order[across[0]]]]))
        steps = (self.ends - self.places).abs().float().view(2, 2, -1)
        steps[1] /= grid.width
        nearness = grid.known.take(self.ends).view(2, 2, -1) / steps
        weights = nearness * (nearness.sum(1, keepdim=True) * (roughness + 1e-6).pow(-3)[:, None, None])
        self.weights = weights.view(4, -1) / weights.sum((0, 1)).clamp_min(1e-30)

    def span(self, flat: Tensor, otherwise: Tensor) -> Tensor:
        """`otherwise`, with the hole bridged from the known pixels of `flat` wherever a bridge has an end."""
        bridged = (pick(flat, self.ends) * self.weights).sum(1)
        bridged.addcmul_(pick(otherwise, self.places), 1 - self.weights.sum(0))
        return otherwise.scatter(1, self.places.expand(len(flat), -1), bridged)


def _ends(hole: np.ndarray) -> np.ndarray:
    """As flat indices: each pixel of a hole that touches no edge, and the pixels just before and after its run."""
    places = np.flatnonzero(hole)
    starts = np.flatnonzero(np.diff(places, prepend=-2) > 1)
    lengths = np.diff(starts, append=len(places))
    before = np.repeat(places[starts] - 1, lengths)
    return np.stack([places, before, before + np.repeat(lengths + 1, lengths)])
