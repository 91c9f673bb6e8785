"""The pairs of neighbours that come from different pieces, or from a piece and the rim."""

import numpy as np

from inpaintkit_plugins.patches.quilt.canvas import Canvas

LEEWAY, SLIGHT = 30.0, 0.03  # a step of so many times the usual one is an edge, and spreading it would leave a smudge


class Seams:
    def __init__(self, canvas: Canvas, here: np.ndarray, steps: np.ndarray) -> None:
        """Each pair is a flat place in the hole, and the one (down, across) `steps` away."""
        known, origin, shape = canvas.known.ravel(), canvas.origin.ravel(), canvas.hole.shape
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

    def misses(self, pixels: np.ndarray) -> np.ndarray:
        """By how much each pair's step in the (places, C) `pixels` exceeds what belongs there."""
        (ours, beyond), (behind, theirs) = pixels[self.sources]
        belongs = self.shares[0] * (beyond - ours) + self.shares[1] * (theirs - behind)
        misses = pixels[self.there] - pixels[self.here] - belongs
        sizes = np.abs(misses)
        usual = np.median(sizes[:: len(sizes) // 1000 | 1].max(1))
        return misses / (1 + np.square(np.square(sizes / (LEEWAY * usual + SLIGHT))))
