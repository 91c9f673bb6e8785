"""The picture as it is being filled, and the site of one piece in it."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from inpaintkit.interfaces import Task
from inpaintkit_plugins.patches.layout.pyramid import COLOURS, Level, Pyramid
from inpaintkit_plugins.patches.layout.solve import lay_out
from inpaintkit_plugins.patches.planes import Box, blur, depth_in, enlarge, shrink

LAYOUT_DEPTH = 16  # the layout stops at the scale where the hole is this deep
THIN = 6  # a hole that is nowhere deeper needs none
TEMPLATE = 48  # a site is matched at the scale where it is at most this long
OVERLAP, OVERLAP_SHARE = 8, 0.12  # around a piece: pixels at least, and as a share of its radius


class Site(NamedTuple):
    box: Box
    """Starts on a multiple of `scale`."""
    wanted: np.ndarray
    """Within the box, the pixels that the piece should fill."""
    distance: np.ndarray
    """From those pixels."""
    overlap: int
    scale: int


class Canvas:
    def __init__(self, task: Task) -> None:
        self.image, self.known, self.source, self.hole = task.image, task.known, task.source, task.hole
        self.filled, self.todo = task.known.copy(), task.hole.copy()
        self.depth = depth_in(~task.known)
        self.pyramid = pyramid = Pyramid(task.image, task.known, task.hole, task.source, task.guide)
        self.colours = pyramid.colours
        self.layout_scale, layout = 2, pyramid.levels[0].features
        for found in lay_out(pyramid) if pyramid.depth > THIN else ():
            self.layout_scale, layout = found.scale, found.features.copy()
            if found.scale <= max(4, pyramid.depth / LAYOUT_DEPTH):
                break
        if task.guide is not None:
            layout[:COLOURS] = shrink(pyramid.levels[0].features[:COLOURS], self.layout_scale // 2)
        self.layout = layout
        self._levels: dict[int, Level] = {}
        self._mains = {1: pyramid.main}

    def level(self, scale: int) -> Level:
        """The picture at this scale, with the layout in the hole."""
        if scale not in self._levels:
            level = next((level for level in self.pyramid.levels if level.scale == scale), None)
            if level is None:
                level = self.level(scale // 2).halved()
            else:
                ratio = self.layout_scale // scale
                layout = (
                    enlarge(self.layout, level.known.shape, ratio)
                    if ratio
                    else shrink(self.layout, scale // self.layout_scale)
                )
                level.features = level.features + (layout - level.features) * (level.hole > 0.3)
            self._levels[scale] = level
        return self._levels[scale]

    def main(self, scale: int) -> np.ndarray:
        return self.pyramid.main if scale == 1 else self.level(scale).features[0]

    def starts(self) -> np.ndarray:
        """The hole's pixels from the rim inwards; at one depth, those on the strongest edges come first."""
        main = self.layout[0]
        edges = blur(np.abs(main - blur(main, 1.5)), 1.5)
        places = np.flatnonzero(self.hole)
        rows, columns = np.divmod(places, self.hole.shape[1])
        strength = edges[rows // self.layout_scale, columns // self.layout_scale] / (edges.max() + 1e-9)
        key = 64 * np.minimum(np.rint(self.depth.ravel()[places] / 1.5 + 0.2), 1000) + 63 * (1 - strength)
        return places[np.argsort(key.astype(np.uint16), kind="stable")]

    def around(self, y: int, x: int, reach: int) -> Box:
        height, width = self.hole.shape
        return slice(max(y - reach, 0), min(y + reach + 1, height)), slice(max(x - reach, 0), min(x + reach + 1, width))

    def site(self, y: int, x: int, radius: int) -> Site:
        """The unfilled pixels within `radius` of one of them, and joined to it."""
        rows, columns = near = self.around(y, x, radius)
        disc = np.zeros(self.todo[near].shape, np.uint8)
        centre = x - columns.start, y - rows.start
        cv2.circle(disc, centre, radius, (1,), cv2.FILLED)
        disc &= self.todo[near]
        if radius > 2 * OVERLAP:  # else specks that lie close together share a piece
            cv2.floodFill(disc, None, centre, (2,), flags=8)
            disc >>= 1
        left, top, wide, tall = cv2.boundingRect(disc)
        overlap, scale = max(OVERLAP, round(OVERLAP_SHARE * max(wide, tall) / 2)), 2
        while max(wide, tall) + 2 * overlap > TEMPLATE * scale:
            scale *= 2
        top, left, reach = rows.start + top, columns.start + left, overlap + 2
        first_row, first_column = (max(start - reach, 0) // scale * scale for start in (top, left))
        last_row, last_column = (
            min(-(-(stop + reach) // scale) * scale, side)
            for stop, side in zip((top + tall, left + wide), self.hole.shape, strict=True)
        )
        wanted = np.zeros((last_row - first_row, last_column - first_column), bool)
        wanted[top - first_row :, left - first_column :][:tall, :wide] = disc[
            top - rows.start :, left - columns.start :
        ][:tall, :wide]
        return Site(np.s_[first_row:last_row, first_column:last_column], wanted, depth_in(~wanted), overlap, scale)

    @cached_property
    def nearest_source(self) -> np.ndarray:
        """For each pixel, the flat place of the nearest one that may be copied."""
        outside = (~self.source).view(np.uint8)
        _, labels = cv2.distanceTransformWithLabels(outside, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
        return np.flatnonzero(self.source)[labels - 1]


def scaled(box: Box, scale: int) -> Box:
    rows, columns = (slice(part.start // scale, -(-part.stop // scale)) for part in box)
    return rows, columns


def moved(array: np.ndarray, box: Box, shift: tuple[int, int]) -> np.ndarray:
    """What lies `shift` away from `box`, with zeros beyond the array's edges."""
    wanted = [(part.start + by, part.stop + by) for part, by in zip(box, shift, strict=True)]
    inside = array[tuple(slice(max(start, 0), max(stop, 0)) for start, stop in wanted)]
    shape = tuple(stop - start for start, stop in wanted)
    if inside.shape[:2] == shape:
        return inside
    padded = np.zeros(shape + array.shape[2:], array.dtype)
    top, left = (max(-start, 0) for start, _ in wanted)
    padded[top : top + inside.shape[0], left : left + inside.shape[1]] = inside
    return padded
