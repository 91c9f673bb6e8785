"""What belongs where in the hole, at a small scale, and how closely a piece can be asked to follow that."""

from dataclasses import replace

import cv2
import numpy as np

from inpaintkit_plugins.patches.layout.changes import Changes
from inpaintkit_plugins.patches.layout.pyramid import Level, Pyramid
from inpaintkit_plugins.patches.layout.solve import lay_out
from inpaintkit_plugins.patches.planes import Box, blur, grown, rescale, scaled, shrink
from inpaintkit_plugins.patches.quilt.chords import carried
from inpaintkit_plugins.patches.quilt.echoes import SHIFTS, add_echoes, is_lattice
from inpaintkit_plugins.patches.quilt.lines import drawn_lines

DEPTH = 24  # the layout is at the first scale where the hole is over half as deep as this
THIN = 8  # a hole that is nowhere deeper needs none
DRAWN_MISS = 0.02
RARE_LINES = 0.5  # a share of the hole
LATITUDE = 0.1  # share of the chords' variance by which a piece may miss as well
RIM_SLACK = 0.25  # the layout may leave the range that its hole's rim spans by this share of it


class Sketch:
    def __init__(self, pyramid: Pyramid, *, guided: bool, drawn: bool) -> None:
        self.layout = pyramid.levels[0]
        """A level whose features hold the layout."""
        self.scale = 2
        """Of the layout's patches, and of the planes below."""
        self.mismatch: np.ndarray | None = None
        """The squared miss that small patches leave."""
        self.attainable: np.ndarray | None = None
        """That, as the standard by which pieces are judged."""
        self.variance, self.lines = np.zeros((2, 1, 1), np.float32)
        """Of what the layout is the mean of; and each cell's share that lies along a straight edge."""
        self.changes = Changes(pyramid) if pyramid.depth > THIN else None
        if not self.changes:
            return
        levels = [level for level in pyramid.levels if level.scale <= max(4, pyramid.depth / DEPTH * 2)]
        level, finer = levels[-1], levels[-2:][0]
        if not guided:
            level, lines, share = self._guess(level, finer, self.changes)
        found = next(lay_out([level], self.changes, guided=guided, rounds=int(level.scale > 4)))
        self.scale, features, self.mismatch = level.scale, found.features.copy(), found.grid.mismatch()
        if guided:  # a shape that no small patch has must still be followed
            self.attainable = np.minimum(self.mismatch, np.median(self.mismatch[self.mismatch > 0]))
        else:
            self.attainable = self.mismatch + LATITUDE * self.variance
            _keep_within_rims(features, level)
        if drawn:  # no join can hide a miss, and every shape is an object
            self.attainable = np.minimum(self.attainable, DRAWN_MISS)
        features = rescale(features, level.scale, finer.scale, finer.known.shape)
        self.layout = replace(finer, features=features if guided else features + share * (lines - features))

    def _guess(self, level: Level, finer: Level, changes: Changes) -> tuple[Level, np.ndarray, np.ndarray]:
        """The level with its first guess; and at the finer one, the features along lines and their shares."""
        repeats, ratio = changes.least(SHIFTS, level.scale), level.scale // finer.scale
        # In a lattice, an edge can meet its like again without running through.
        lines, share = (finer.features, 0 * finer.hole) if is_lattice(repeats) else drawn_lines(finer)
        if share.any():
            # Where lines are everywhere, as in wood, any piece carries them, and the pieces know them better.
            share *= min(1, RARE_LINES * finer.hole.sum() / share.sum()) ** 2
            self.lines = shrink(share, ratio)
            level = _with_lines(level, shrink(lines * share, ratio), self.lines)
        level.features, variance = carried(level, changes)
        add_echoes(level, variance, repeats)
        self.variance = np.minimum(blur(variance, 1), _keep_within_rims(level.features, level))
        return level, lines, share

    def within(self, plane: np.ndarray, box: Box, scale: int) -> np.ndarray:
        """The part of one of these planes in a full-size box, at another scale."""
        if plane.size == 1:
            return plane
        rows, columns = (np.arange(part.start, part.stop, scale) // self.scale for part in box)
        return plane[scaled(box, self.scale)].take(rows - rows[0], 0).take(columns - columns[0], 1)


def _with_lines(level: Level, lines: np.ndarray, share: np.ndarray) -> Level:
    """The cells along the lines count as known."""
    sure = share > 0.6
    features = np.where(sure, lines / (share + 1e-6), level.features)
    return replace(level, features=features, known=np.maximum(level.known, sure))


def _keep_within_rims(layout: np.ndarray, level: Level) -> np.ndarray:
    """A hole shows nothing that its surroundings lack, however well another car or knot would fit.

    Returns the most variance that this leaves each cell.
    """
    known, hole, _ = level.masks()
    count, parts = cv2.connectedComponents(grown(hole, 2).view(np.uint8))
    rim = known & (parts > 0)
    around, inside = parts[rim], parts[hole]
    bounded = np.bincount(around, minlength=count) > 0
    most = np.where(bounded, 0, 1e6).astype(np.float32)
    for plane in layout:
        low, high = extremes_by(around, plane[rim], count)
        slack = np.where(bounded, RIM_SLACK * (high - low), 1e12)
        plane[hole] = np.clip(plane[hole], (low - slack)[inside], (high + slack)[inside])
        most += np.square((high - low) * bounded / 2)
    return most[parts.view(np.int32)]


def extremes_by(groups: np.ndarray, values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest value in each group. In an empty one, the least is the greater."""
    low, high = np.full(count, 1e6, np.float32), np.full(count, -1e6, np.float32)
    np.minimum.at(low, groups, values)
    np.maximum.at(high, groups, values)
    return low, high
