"""Straight-line interpolation across a hole, along its rows and columns.

It is the best answer where a gap is thin and the data smooth, and it carries beds and grain across from the rim.
"""

import numpy as np

from inpaintkit_plugins.patches.layout.grid import PatchGrid


class Bridges:
    def __init__(self, grid: PatchGrid, roughness: np.ndarray) -> None:
        """`roughness` is the mean gradient across and down. A short bridge along the smoother axis counts most."""
        across, down = _ends(grid.hole), _ends(np.ascontiguousarray(grid.hole.T))
        # Both lists hold the same pixels, in different orders.
        order = np.empty(grid.hole.size, np.int32)
        turned = down % grid.height * grid.width + down // grid.height
        order[turned[0]] = np.arange(down.shape[1])
        self.places, self.ends = across[0], np.concatenate([across[1:], turned[1:, order[across[0]]]])
        steps = np.abs(self.ends - self.places).astype(np.float32).reshape(2, 2, -1)
        steps[1] /= grid.width
        nearness = grid.known[self.ends].reshape(2, 2, -1) / steps
        weights = nearness * (nearness.sum(1, keepdims=True) * (roughness[:, None, None] + 1e-6) ** -3)
        self.weights = weights.reshape(4, -1) / np.maximum(weights.sum((0, 1)), 1e-30)

    def span(self, flat: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        """`otherwise`, with the hole bridged from the known pixels of `flat` wherever a bridge has an end."""
        spanned, rest = otherwise.copy(), 1 - self.weights.sum(0)
        for plane, result in zip(flat, spanned, strict=True):
            result[self.places] = (plane[self.ends] * self.weights).sum(0) + result[self.places] * rest
        return spanned


def _ends(hole: np.ndarray) -> np.ndarray:
    """As flat indices: each pixel of a hole that touches no edge, and the pixels just before and after its run."""
    places = np.flatnonzero(hole)
    starts = np.flatnonzero(np.diff(places, prepend=-2) > 1)
    lengths = np.diff(starts, append=len(places))
    before = np.repeat(places[starts] - 1, lengths)
    return np.stack([places, before, before + np.repeat(lengths + 1, lengths)])
