"""The picture as it is being filled, with the layout that its pieces follow."""

from functools import cached_property

import cv2
import numpy as np

from inpaintkit.interfaces import Task
from inpaintkit_plugins.patches.layout.changes import Changes
from inpaintkit_plugins.patches.layout.pyramid import Level, Pyramid
from inpaintkit_plugins.patches.layout.solve import lay_out
from inpaintkit_plugins.patches.planes import Box, blur, depth_in, grown, rescale
from inpaintkit_plugins.patches.quilt.classes import measured_channels

LAYOUT_DEPTH = 24  # the layout stops at the first scale where the hole is over half as deep as this
LAYOUT_REACH, REPEATING_REACH = 12, 0.06  # how far in it is trusted: in its cells, and as a share of the sources
DRAWN_MISS = 0.02
THIN = 8  # a hole that is nowhere deeper needs none
RIM_SLACK = 0.25  # the layout may leave the range that its hole's rim spans by this share of it


class Canvas:
    def __init__(self, task: Task) -> None:
        self.image, self.guide = np.ascontiguousarray(task.image), task.guide
        self.known, self.source, self.hole = map(np.ascontiguousarray, (task.known, task.source, task.hole))
        self.filled, self.todo, self.depth = self.known.copy(), self.hole.copy(), depth_in(~self.known)
        self.pieces, self.origin = np.zeros((2, *self.hole.shape), np.int32)
        """For each filled pixel of the hole: its piece's number, from 1, and the flat place that it came from."""
        self.count = 0
        self.measured = measured_channels(self.image, self.known)
        self.pyramid = pyramid = Pyramid(self.image, self.known, self.hole, self.source, task.guide)
        self.colours = pyramid.colours

        self.layout_scale, self.layout = 2, pyramid.levels[0].features
        self.mismatch: np.ndarray | None = None
        """At the layout's scale, the squared miss that small patches leave."""
        self.attainable: np.ndarray | None = None
        """That, as the standard by which pieces are judged."""
        self.changes = Changes(pyramid) if pyramid.depth > THIN else None
        if self.changes:
            if task.guide is None:
                pyramid.follow(self.changes.predict(), self.changes.level)
            for found in lay_out(pyramid, self.changes, guided=task.guide is not None):
                if found.scale <= max(4, pyramid.depth / LAYOUT_DEPTH * 2):
                    break
            self.layout_scale, self.layout = found.scale, found.features.copy()
            self.mismatch = self.attainable = found.grid.mismatch()
            if task.guide is None:
                _keep_within_rims(self.layout, pyramid.levels[found.scale.bit_length() - 2])
            else:  # a shape that no small patch has must still be followed
                self.attainable = np.minimum(self.attainable, np.median(self.attainable[self.attainable > 0]))
            if not self.measured.any():  # in a drawing, no join can hide a miss, and every shape is an object
                self.attainable = np.minimum(self.attainable, DRAWN_MISS)
        sources = np.count_nonzero(self.source)
        self.side, self.repeating = float(sources) ** 0.5, sources < np.count_nonzero(self.hole)
        """The side of a square as large as the sources, and whether they must serve more than once."""
        self.strict = self.layout_scale > 4 and not self.repeating
        """In a large hole, a piece can hold a whole object or carry a line far off, and more tries cost little."""
        self.reach = min(LAYOUT_REACH * self.layout_scale, REPEATING_REACH * self.side if self.repeating else np.inf)
        self._levels: dict[int, Level] = {}

    def level(self, scale: int) -> Level:
        """The picture at this scale, with the layout in the hole."""
        if scale not in self._levels:
            level = next((level for level in self.pyramid.levels if level.scale == scale), None)
            if level is None:
                level = self.level(scale // 2).halved()
            elif self.layout is not level.features:
                layout = rescale(self.layout, self.layout_scale, scale, level.known.shape)
                level.features = np.where(level.hole > 0.3, layout, level.features)
            self._levels[scale] = level
        return self._levels[scale]

    def main(self, scale: int) -> np.ndarray:
        """The main colour, before any piece was placed."""
        return self.pyramid.main if scale == 1 else self.level(scale).features[0]

    def doubt(self, box: Box, scale: int) -> np.ndarray:
        """At `scale`, how little the layout says: 0 at the rim and under a guide, and 1 where its trust has halved."""
        return np.square(np.minimum(self.depth[box][::scale, ::scale] / self.reach, 100)) * (self.guide is None)

    def lay(self, box: Box, origin: np.ndarray, taken: np.ndarray, values: np.ndarray) -> None:
        """Put down a piece: the (n, C) `values` in the `taken` pixels of `box`."""
        self.count += 1
        self.image[box][taken] = values
        np.copyto(self.origin[box], origin, where=taken)
        np.copyto(self.pieces[box], self.count, where=taken)
        self.filled[box] |= taken
        self.todo[box] &= ~taken

    def starts(self) -> np.ndarray:
        """The hole's flat places from the rim inwards; at one depth, those on the strongest edges come first."""
        edges = blur(np.abs(self.layout[0] - blur(self.layout[0], 1.5)), 1.5)
        places = np.flatnonzero(self.hole)
        rows, columns = np.divmod(places, self.hole.shape[1])
        strength = edges[rows // self.layout_scale, columns // self.layout_scale] / (edges.max() + 1e-9)
        key = 64 * np.rint(np.minimum(self.depth.ravel()[places] / 1.5 + 0.2, 1000)) + 63 * (1 - strength)
        return places[np.argsort(key.astype(np.uint16), kind="stable")]

    @cached_property
    def nearest_source(self) -> np.ndarray:
        """For each pixel, the flat place of the nearest one that may be copied."""
        outside = (~self.source).view(np.uint8)
        _, labels = cv2.distanceTransformWithLabels(outside, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
        return np.flatnonzero(self.source).astype(np.int32)[labels.view(np.int32) - 1]


def _keep_within_rims(layout: np.ndarray, level: Level) -> None:
    """A hole shows nothing that its surroundings lack, however well another car or knot would fit."""
    known, hole, _ = level.masks()
    count, parts = cv2.connectedComponents(grown(hole, 2).view(np.uint8))
    rim = known & (parts > 0)
    around, inside = parts[rim], parts[hole]
    bounded = np.bincount(around, minlength=count) > 0
    for plane in layout:
        low, high = extremes_by(around, plane[rim], count)
        slack = np.where(bounded, RIM_SLACK * (high - low), 1e12)
        plane[hole] = np.clip(plane[hole], (low - slack)[inside], (high + slack)[inside])


def extremes_by(groups: np.ndarray, values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest value in each group. In an empty one, the least is the greater."""
    low, high = np.full(count, 1e6, np.float32), np.full(count, -1e6, np.float32)
    np.minimum.at(low, groups, values)
    np.maximum.at(high, groups, values)
    return low, high
