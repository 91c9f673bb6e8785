"""The pairs of neighbours that come from different pieces, or from a piece and the rim."""

import numpy as np

from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.multigrid import WAYS

LEEWAY, SLIGHT = 40.0, 0.03  # a step of so many times the lower quartile is an edge, which would spread as a smudge


class Seams:
    def __init__(self, canvas: Canvas, places: np.ndarray) -> None:
        """Each pair leads from `here`, which `starts` picks from the flat `places` in the hole, by one of `ways`."""
        known, origin, shape = canvas.known.ravel(), canvas.origin.ravel(), canvas.hole.shape
        y, x = np.array(np.divmod(places, shape[1]))[..., None] + WAYS.T[:, None]
        beside, within = y * shape[1] + x, (y >= 0) & (y < shape[0]) & (x >= 0) & (x < shape[1])
        other = canvas.pieces.take(beside, mode="clip") != canvas.pieces.take(places)[:, None]
        self.starts, self.ways = np.nonzero(within & other & canvas.filled.take(beside, mode="clip"))
        here, steps = places[self.starts], WAYS[self.ways]
        step = steps[:, 0] * shape[1] + steps[:, 1]
        self.here, self.there = here, here + step
        # Each side's source shows what step belongs there, unless its own neighbour is not known.
        ours, theirs = origin[here], np.where(known[self.there], self.there, origin[self.there])
        beyond, behind = (
            np.ravel_multi_index(tuple(np.divmod(start, shape[1]) + sign * steps.T), shape, "clip")
            for start, sign in ((ours, 1), (theirs, -1))
        )
        seen = np.array([known[beyond] & (beyond == ours + step), known[behind] & (behind == theirs - step)], "f4")
        self.shares = (seen / np.maximum(seen[0] + seen[1], 1))[..., None]
        self.sources = np.array([[ours, beyond], [behind, theirs]])

    def misses(self, pixels: np.ndarray, channels: np.ndarray) -> np.ndarray:
        """By how much each pair's step in the (places, C) `pixels` exceeds what belongs there, as (channels, pairs)."""
        (ours, beyond), (behind, theirs) = pixels.take(self.sources, 0)
        belongs = self.shares[0] * (beyond - ours) + self.shares[1] * (theirs - behind)
        misses = (pixels.take(self.there, 0) - pixels.take(self.here, 0) - belongs).T[channels]
        # All channels agree on what is an edge, so that maps of one material stay in step.
        sizes = np.abs(misses).max(0, initial=0)
        some = np.s_[:: len(sizes) // 1000 | 1]
        sample = np.sort(np.maximum(sizes[some], np.abs(belongs[some]).max(1)))
        ratios = np.square(np.square(sizes / (LEEWAY * sample[len(sample) // 4] + SLIGHT)))
        return misses * np.exp(-np.minimum(ratios / 2, 50))
