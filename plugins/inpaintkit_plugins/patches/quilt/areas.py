"""The squares of a picture in which pieces are looked for."""

from typing import NamedTuple

import cv2
import numpy as np

from inpaintkit_plugins.patches.planes import Box, fast_size, spectrum
from inpaintkit_plugins.patches.quilt.canvas import Canvas

SIDE, STEP, OVERHANG = 116, 32, 6  # in cells of the site's scale; with its overhangs, a side is quick to transform
SMALL_SIDE = 68  # for specks, scratches and scraps, whose pieces are many and match almost anywhere
RICH = 0.4  # an area has at least this share of the richest one's sources
KEPT = 48
SEARCHED = [0, 1, 3, 4]  # the third colour is too faint to be worth a transform


class Area(NamedTuple):
    """All but `box` and `size` are spectra."""

    box: Box
    size: tuple[int, ...]
    features: list[np.ndarray]
    main_squares: np.ndarray
    other_squares: np.ndarray
    source: np.ndarray


class Areas:
    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self._areas: dict[tuple[int, ...], Area] = {}
        self._corners: dict[tuple[int, int], np.ndarray] = {}

    def near(self, scale: int, cells: Box, side: int) -> Area:
        """The nearest area that is rich in sources."""
        if (scale, side) not in self._corners:
            self._corners[scale, side] = _rich_corners(self.canvas.level(scale).source, side)
        corners = self._corners[scale, side]
        apart = corners - np.array([(part.start + part.stop - side) / 2 for part in cells])
        key = (scale, side, *corners[np.square(apart).sum(1).argmin()].tolist())
        if key not in self._areas:
            if len(self._areas) == KEPT:
                del self._areas[next(iter(self._areas))]
            self._areas[key] = self._area(*key)
        return self._areas[key]

    def _area(self, scale: int, side: int, top: int, left: int) -> Area:
        features = self.canvas.level(scale).features[SEARCHED, top : top + side, left : left + side]
        box = np.s_[top : top + features.shape[1], left : left + features.shape[2]]
        size, squares = fast_size(*(length + 2 * OVERHANG for length in features.shape[1:])), np.square(features)
        others = squares[0], squares[1:].sum(0), self.canvas.level(scale).source[box]
        return Area(box, size, [spectrum(plane, size) for plane in features], *(spectrum(one, size) for one in others))


def _rich_corners(source: np.ndarray, side: int) -> np.ndarray:
    lasts = [max(length - side, 0) for length in source.shape]
    tops, lefts = np.meshgrid(*(np.append(np.arange(0, last, STEP), last) for last in lasts))
    bottoms, rights = np.minimum(tops + side, source.shape[0]), np.minimum(lefts + side, source.shape[1])
    sums = cv2.integral(source)
    counts = sums[bottoms, rights] - sums[tops, rights] - sums[bottoms, lefts] + sums[tops, lefts]
    return np.stack([tops, lefts], -1)[counts >= RICH * counts.max()]
