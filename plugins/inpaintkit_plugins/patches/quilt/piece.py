"""Take a piece from its source: straight, bent, or stretched over what the source lacks."""

from typing import NamedTuple

import cv2
import numpy as np

from inpaintkit_plugins.patches.planes import Box, grown
from inpaintkit_plugins.patches.quilt.canvas import Canvas

EDGE = 3.0  # times the usual slope
STEP = np.array([[1, -1]], np.float32)


class Piece(NamedTuple):
    """Each array is as large as the site's box."""

    origin: np.ndarray
    """The flat place that each pixel comes from."""
    known: np.ndarray
    source: np.ndarray
    between: np.ndarray | None = None
    """For a bent piece, the exact places as (across, down)."""

    def main(self, canvas: Canvas) -> np.ndarray:
        return canvas.pyramid.main.take(self.origin)

    def values(self, canvas: Canvas, where: np.ndarray) -> np.ndarray:
        """The (n, C) pixels that the boolean `where` marks."""
        values = canvas.image.reshape(canvas.hole.size, -1).take(self.origin[where], 0)
        if self.between is None:
            return values
        # Resampling softens grain, so only edges get it, where whole pixels would show as steps.
        main = self.main(canvas)
        slope, wider = (cv2.morphologyEx(main, cv2.MORPH_GRADIENT, np.ones((n, n), np.uint8)) for n in (3, 5))
        share = np.clip(slope / (EDGE * np.median(slope[::3, ::3]) + 1e-6) - 1, 0, 1) * ~grown(~self.source, 4)
        # An edge with no pixel halfway, as in a depth map, must not get one.
        steep = cv2.dilate(np.maximum(*(np.abs(cv2.filter2D(main, -1, k)) for k in (STEP, STEP.T))), np.ones((5, 5)))
        share *= steep < 0.95 * wider
        edges = np.flatnonzero(share[where])
        if len(edges):
            exact = _resampled(canvas.image, self.between[:, where][:, edges])
            values[edges] += (exact - values[edges]) * share[where][edges, None] * canvas.measured
        return values


def _resampled(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The (n, C) values at (across, down) `places`. OpenCV takes four channels, and maps of a limited width."""
    count, (left, top) = places.shape[1], np.maximum(places.min(1).astype(int) - 4, 0)
    right, bottom = places.max(1).astype(int) + 6
    x, y = (
        np.resize(line - np.float32(by), (count // 256 + 1, 256)) for line, by in zip(places, (left, top), strict=True)
    )
    parts = (image[top:bottom, left:right, first : first + 4] for first in range(0, image.shape[2], 4))
    found = [cv2.remap(part, x, y, cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REPLICATE) for part in parts]
    return np.dstack(found).reshape(x.size, -1)[:count]


def piece_at(canvas: Canvas, box: Box, shift: tuple[int, int], moves: np.ndarray | None = None) -> Piece:
    """What lies `shift` away from `box`, and `moves` (across, down) further."""
    height, width = canvas.hole.shape
    rows, columns = (np.arange(part.start, part.stop, dtype=np.int32) + by for part, by in zip(box, shift, strict=True))
    rows, between = rows[:, None], None
    if moves is not None:
        between = np.array([moves[0] + columns, moves[1] + rows], np.float32)
        columns, rows = np.rint(between).astype(np.int32)
    y, x = np.minimum(np.maximum(rows, 0), height - 1), np.minimum(np.maximum(columns, 0), width - 1)
    origin, inside = y * width + x, (y == rows) & (x == columns)
    return Piece(origin, canvas.known.take(origin) & inside, canvas.source.take(origin) & inside, between)


def stretched(canvas: Canvas, piece: Piece) -> Piece:
    """The last resort, where sources are too scattered for any piece: what it lacks comes from the nearest one."""
    everywhere = np.ones_like(piece.known)
    return Piece(canvas.nearest_source.take(piece.origin), everywhere, everywhere)
