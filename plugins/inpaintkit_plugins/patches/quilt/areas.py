"""The squares of a picture in which pieces are looked for."""

from typing import NamedTuple

import cv2
import numpy as np

from inpaintkit_plugins.patches.layout.pyramid import COLOURS
from inpaintkit_plugins.patches.planes import Box, fast_size, shrink, spectrum
from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.target import detail_of, detail_scale

SIDE, STEP, OVERHANG = 128, 32, 6  # in cells of the site's scale
SMALL_SIDE = 84  # for specks and scratches, whose pieces are many and match almost anywhere
RICH = 0.4  # an area has at least this share of the richest one's sources
KEPT = 48


class Area(NamedTuple):
    """All but `box` and `size` are spectra, and all but `detail` are at the site's scale."""

    box: Box
    size: tuple[int, ...]
    features: list[np.ndarray]
    colour_squares: np.ndarray
    contrast_squares: np.ndarray
    detail_squares: np.ndarray
    source: np.ndarray
    detail: np.ndarray


class Areas:
    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self._areas: dict[tuple[int, ...], Area] = {}
        self._corners: dict[int, np.ndarray] = {}

    def near(self, scale: int, cells: Box) -> Area:
        """The nearest area that is rich in sources."""
        side = SMALL_SIDE if self.canvas.attainable is None else SIDE
        if scale not in self._corners:
            self._corners[scale] = _rich_corners(self.canvas.level(scale).source, side)
        corners = self._corners[scale]
        apart = corners - np.array([(part.start + part.stop - side) / 2 for part in cells])
        key = (scale, side, *corners[np.square(apart).sum(1).argmin()].tolist())
        if key not in self._areas:
            if len(self._areas) == KEPT:
                del self._areas[next(iter(self._areas))]
            self._areas[key] = self._area(*key)
        return self._areas[key]

    def _area(self, scale: int, side: int, top: int, left: int) -> Area:
        features = self.canvas.level(scale).features[:, top : top + side, left : left + side]
        box = np.s_[top : top + features.shape[1], left : left + features.shape[2]]
        size = fast_size(*(length + 2 * OVERHANG for length in features.shape[1:]))
        ratio = scale // (fine := detail_scale(scale))
        part = tuple(slice(span.start * ratio, span.stop * ratio) for span in box)
        known = (self.canvas.known if fine == 1 else self.canvas.level(fine).known)[part].astype(np.float32)
        detail, squares = detail_of(self.canvas.main(fine)[part] * known, known, ratio), np.square(features)
        energies = squares[:COLOURS].sum(0), squares[COLOURS:].sum(0), shrink(np.square(detail), ratio)
        colour, contrast, fineness = (spectrum(plane, size) for plane in energies)
        source = spectrum(self.canvas.level(scale).source[box], size)
        spectra = [spectrum(plane, size) for plane in features]
        return Area(box, size, spectra, colour, contrast, fineness, source, spectrum(detail, [ratio * n for n in size]))


def _rich_corners(source: np.ndarray, side: int) -> np.ndarray:
    lasts = [max(length - side, 0) for length in source.shape]
    tops, lefts = np.meshgrid(*(np.append(np.arange(0, last, STEP), last) for last in lasts))
    bottoms, rights = np.minimum(tops + side, source.shape[0]), np.minimum(lefts + side, source.shape[1])
    sums = cv2.integral(source)
    counts = sums[bottoms, rights] - sums[tops, rights] - sums[bottoms, lefts] + sums[tops, lefts]
    return np.stack([tops, lefts], -1)[counts >= RICH * counts.max()]
