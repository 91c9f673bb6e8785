"""Shapes become regions, cut to the picture. Coordinates are in pixels, from the picture's top left corner."""

from collections.abc import Sequence
from math import ceil, floor
from typing import Any

import cv2
import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Region

Shape = tuple[int, int]
_FRACTION_BITS = 4
_ROUNDING = 0.01  # labels are written with few decimals, so an edge this near a whole pixel lies on it


def require_size(width: int, height: int, shape: Shape) -> None:
    if (float(height), float(width)) != shape:
        raise InpaintError(f"It labels a picture of {width}x{height} pixels, but this one is {shape[1]}x{shape[0]}.")


def box(label: str, left: float, top: float, right: float, bottom: float, shape: Shape) -> Region:
    """Every pixel that the box touches."""
    rows, columns = _span(top, bottom, shape[0]), _span(left, right, shape[1])
    return Region(label, np.broadcast_to(True, (len(rows), len(columns))), rows.start, columns.start)


def _span(start: float, stop: float, size: int) -> range:
    first, last = floor(min(start, stop) + _ROUNDING), ceil(max(start, stop) - _ROUNDING)
    return range(min(max(first, 0), size), min(max(last, first + 1, 0), size))


def polygon(label: str, outline: Any, shape: Shape, cutouts: Sequence[Any] = ()) -> Region:
    rings = [np.array(ring, float).reshape(-1, 2) for ring in (outline, *cutouts)]
    (left, top), (right, bottom) = rings[0].min(axis=0), rings[0].max(axis=0)
    bounds = box(label, left, top, right, bottom, shape)
    canvas = np.zeros(bounds.pixels.shape, np.uint8)
    if canvas.size:
        origin = np.array([bounds.left, bounds.top]) + 0.5  # OpenCV's coordinates are pixel centres
        points = [np.rint((ring - origin) * 2**_FRACTION_BITS).astype(np.int32) for ring in rings]
        cv2.fillPoly(canvas, points, (1,), shift=_FRACTION_BITS)
    return Region(label, canvas.view(bool), bounds.top, bounds.left)


def bitmap(label: str, pixels: np.ndarray, left: int, top: int, shape: Shape) -> Region:
    inside = pixels[max(-top, 0) : max(shape[0] - top, 0), max(-left, 0) : max(shape[1] - left, 0)]
    return Region(label, inside, max(top, 0), max(left, 0))
