"""What patches are matched on: three principal colours and two contrasts, with a first guess in the hole.

The contrasts are those of Newson et al., "Video Inpainting of Complex Scenes" (2014). They keep fine texture visible at
coarse scales.
"""

from dataclasses import dataclass

import numpy as np

from inpaintkit_plugins.patches.planes import (
    depth_in,
    enlarge,
    halve,
    rescale,
    spread,
)

COLOURS, FEATURES = 3, 5
CHROMA, CONTRAST = 1.5, 1.75  # weights in the match, against the picture's main colour axis
SAMPLE = 4096  # pixels from which the colour axes are taken
MOSTLY = 0.7
TOP_DEPTH = 5  # a layout starts where the hole is this deep, so that patches reach across it
SMALLEST = 12  # and before a side is shorter than this


class Colours:
    """A picture's three principal colours, scaled to about unit spread. Those that it lacks are zero."""

    def __init__(self, image: np.ndarray, known: np.ndarray) -> None:
        places = np.flatnonzero(known)
        sample = image[np.divmod(places[:: len(places) // SAMPLE | 1], known.shape[1])].astype(float)
        self.mean = mean = sample.mean(0)
        variances, axes = np.linalg.eigh((sample - mean).T @ (sample - mean) / len(sample))
        self.spread = float(max(variances.sum(), 0) / 3) ** 0.5 * 1.1 + 0.004
        self.axes = np.zeros((COLOURS, len(mean)), np.float32)
        self.axes[: len(mean)] = axes.T[::-1][:COLOURS]
        weights = np.array([[1], [CHROMA], [CHROMA]], np.float32) / self.spread
        self.to_features, self.to_image = self.axes * weights, (self.axes / weights).T
        self.origin = (self.to_features @ mean).astype(np.float32)[:, None, None]

    def of(self, image: np.ndarray, count: int = COLOURS) -> np.ndarray:
        """From (H, W, C) to the first `count` colours, as (count, H, W)."""
        planes = np.empty((count, *image.shape[:2]), np.float32)
        np.matmul(self.to_features[:count], image.transpose(0, 2, 1), out=planes.transpose(1, 0, 2))
        planes -= self.origin[:count]
        return planes


@dataclass
class Level:
    """One pixel here is `scale` pixels across at full size. The masks are each cell's share."""

    scale: int
    features: np.ndarray
    known: np.ndarray
    hole: np.ndarray
    source: np.ndarray

    def masks(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Known, hole and source, as booleans."""
        least = MOSTLY if self.scale > 2 else 0.99
        known = self.known > least
        return known, (self.hole > 0) & ~known, self.source > least

    def halved(self) -> Level:
        return Level(2 * self.scale, *map(halve, (self.features, self.known, self.hole, self.source)))


def described(colours: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At half size: the features times the share of each cell that is known, and that share. `known` is float."""
    main, sums = colours[0], np.zeros((3, *known.shape), np.float32)
    np.multiply(known[:-1, :-1] * known[1:, :-1], known[:-1, 1:], out=sums[2, :-1, :-1])
    np.subtract(main[:, 1:], main[:, :-1], out=sums[0, :, :-1])
    np.subtract(main[1:], main[:-1], out=sums[1, :-1])
    np.abs(sums, out=sums)[:2] *= sums[2]
    share = halve(known)
    sums = enlarge(halve(halve(sums)), share.shape)
    contrasts = sums[:2] * (CONTRAST * share / np.maximum(sums[2], 0.02))
    return np.concatenate([halve(colours * known), contrasts]), share


class Pyramid:
    def __init__(
        self,
        image: np.ndarray,
        known: np.ndarray,
        hole: np.ndarray,
        source: np.ndarray,
        guide: np.ndarray | None = None,
    ) -> None:
        """`image` and `guide` are (H, W, C). Without a guide, the hole's first guess is smooth."""
        self.colours = Colours(image, known)
        planes = self.colours.of(image)
        self.main = planes[0].copy()
        totals, share = described(planes, known.astype(np.float32))
        # What is known of a cell at the rim stands for the whole cell, so that even a lone known pixel counts.
        features = spread(totals, share, 4)
        half = Level(2, features, share, halve(hole.astype(np.float32)), halve(source.astype(np.float32)))
        self.levels = [half]
        """From half size to where the layout starts."""
        known, hole, _ = half.masks()
        self.depth = 2 * float(depth_in(~known)[hole].max())
        if guide is not None:
            features[:COLOURS] = np.where(hole, halve(self.colours.of(guide)), features[:COLOURS])
        while min((top := self.levels[-1]).known.shape) >= 2 * SMALLEST and self.depth > TOP_DEPTH * top.scale:
            level = top.halved()
            if not all(mask.any() for mask in level.masks()):
                break
            self.levels.append(level)

    def follow(self, guess: np.ndarray, at: Level) -> None:
        """Move the first features of every level's hole by as much as `guess` differs from those `at` one scale."""
        change = (guess - at.features[: len(guess)]) * at.masks()[1]
        for level in self.levels:
            level.features[: len(guess)] += rescale(change, at.scale, level.scale, level.known.shape) * (
                level.hole > 0.3
            )
