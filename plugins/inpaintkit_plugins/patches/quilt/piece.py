"""Take a piece from its source: straight, bent, or stretched over what the source lacks."""

from typing import NamedTuple

import cv2
import numpy as np

from inpaintkit_plugins.patches.planes import Box, cropped, grown
from inpaintkit_plugins.patches.quilt.canvas import Canvas

EDGE = 3.0  # times the usual slope
STEP = np.array([[1, -1]], np.float32)


class Piece(NamedTuple):
    """Each array is as large as the site's box."""

    origin: np.ndarray
    """The flat place that each pixel comes from."""
    main: np.ndarray
    known: np.ndarray
    source: np.ndarray
    between: np.ndarray | None = None
    """For a bent piece, the exact places as (across, down)."""

    def soften(self, canvas: Canvas, box: Box, taken: np.ndarray) -> None:
        """Resample a bent piece that was just laid. That blurs grain, so only edges get it, where steps would show."""
        if self.between is None:
            return
        main = self.main
        slope, wider = (cv2.morphologyEx(main, cv2.MORPH_GRADIENT, np.ones((n, n), np.uint8)) for n in (3, 5))
        share = np.clip(slope / (EDGE * np.median(slope[::3, ::3]) + 1e-6) - 1, 0, 1) * ~grown(~self.source, 4)
        # An edge with no pixel halfway, as in a depth map, must not get one.
        steep = cv2.dilate(np.maximum(*(np.abs(cv2.filter2D(main, -1, k)) for k in (STEP, STEP.T))), np.ones((5, 5)))
        edges = np.nonzero((share > 0) & (steep < 0.95 * wider) & taken)
        if len(edges[0]):
            whole = canvas.image.reshape(canvas.hole.size, -1)[self.origin[edges]]
            exact = _resampled(canvas.image, self.between[:, edges[0], edges[1]])
            canvas.image[box][edges] += (exact - whole) * share[edges][:, None] * canvas.measured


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


def piece_at(canvas: Canvas, box: Box, shift: tuple[int, int]) -> Piece:
    """What lies `shift` away from `box`."""
    rows, columns = (np.arange(part.start, part.stop, dtype=np.int32) + by for part, by in zip(box, shift, strict=True))
    height, width = canvas.hole.shape
    origin = rows.clip(0, height - 1)[:, None] * width + columns.clip(0, width - 1)
    return Piece(
        origin,
        *(cropped(plane, rows[0], columns[0], origin.shape) for plane in (canvas.main, canvas.known, canvas.source)),
    )


def bent(canvas: Canvas, box: Box, shift: tuple[int, int], moves: np.ndarray) -> Piece:
    """What lies `shift` away from `box`, and `moves` (across, down) further."""
    rows, columns = (
        np.arange(part.start, part.stop, dtype=np.float32) + by for part, by in zip(box, shift, strict=True)
    )
    between, (height, width) = np.array([moves[0] + columns, moves[1] + rows[:, None]], np.float32), canvas.hole.shape
    columns, rows = np.rint(between).astype(np.int32)
    y, x = rows.clip(0, height - 1), columns.clip(0, width - 1)
    origin, inside = y * width + x, (y == rows) & (x == columns)
    known, source = (mask.take(origin) & inside for mask in (canvas.known, canvas.source))
    return Piece(origin, canvas.main.take(origin), known, source, between)


def stretched(canvas: Canvas, piece: Piece) -> Piece:
    """The last resort, where sources are too scattered for any piece: what it lacks comes from the nearest one."""
    everywhere = np.ones_like(piece.known)
    return Piece(origin := canvas.nearest_source.take(piece.origin), canvas.main.take(origin), everywhere, everywhere)
