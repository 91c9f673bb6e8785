"""Shapes become regions, cut to the picture. Coordinates are in pixels, from the picture's top left corner."""

from collections.abc import Sequence
from io import BytesIO
from math import ceil, floor
from typing import Any

import cv2
import numpy as np
from PIL import Image

from inpaintkit import InpaintError
from inpaintkit.interfaces import Region

Shape = tuple[int, int]
LINE_WIDTH = 3
_FRACTION_BITS = 4
_ROUNDING = 0.01  # labels are written with few decimals, so an edge this near a whole pixel lies on it


def require_size(width: Any, height: Any, shape: Shape) -> None:
    """Some tools leave the size out, or write 0."""
    if (float(height or 0) or shape[0], float(width or 0) or shape[1]) != shape:
        raise InpaintError(f"It labels a picture of {width}x{height} pixels, but this one is {shape[1]}x{shape[0]}.")


def box(label: str, left: float, top: float, right: float, bottom: float, shape: Shape) -> Region:
    """Every pixel that the box touches."""
    rows, columns = _span(top, bottom, shape[0]), _span(left, right, shape[1])
    return Region(label, np.broadcast_to(True, (len(rows), len(columns))), rows.start, columns.start)


def _span(start: float, stop: float, size: int) -> range:
    first, last = floor(min(start, stop) + _ROUNDING), ceil(max(start, stop) - _ROUNDING)
    return range(min(max(first, 0), size), min(max(last, first + 1, 0), size))


def polygon(label: str, outline: Any, shape: Shape, cutouts: Sequence[Any] = ()) -> Region:
    rings = [_points(ring, shape) for ring in (outline, *cutouts)]
    (left, top), (right, bottom) = rings[0].min(axis=0), rings[0].max(axis=0)
    bounds = box(label, left, top, right, bottom, shape)
    canvas = np.zeros(bounds.pixels.shape, np.uint8)
    if canvas.size:
        origin = np.array([bounds.left, bounds.top]) + 0.5  # OpenCV's coordinates are pixel centres
        points = [np.rint((ring - origin) * 2**_FRACTION_BITS).astype(np.int32) for ring in rings]
        cv2.fillPoly(canvas, points, (1,), shift=_FRACTION_BITS)
    return Region(label, canvas.view(bool), bounds.top, bounds.left)


def line(label: str, path: Any, shape: Shape) -> Region:
    """A line through the points, or a dot on the only one."""
    points = np.floor(_points(path, shape)).astype(np.int32)
    (left, top), (right, bottom) = points.min(axis=0) - LINE_WIDTH, points.max(axis=0) + LINE_WIDTH
    bounds = box(label, left, top, right, bottom, shape)
    canvas = np.zeros(bounds.pixels.shape, np.uint8)
    if canvas.size:
        inside = np.vstack([points, points[-1:]]) - np.array([bounds.left, bounds.top], np.int32)
        cv2.polylines(canvas, [inside], False, (1,), LINE_WIDTH - 1)  # OpenCV draws one pixel wider
    return Region(label, canvas.view(bool), bounds.top, bounds.left)


def unknown(label: str, kind: str) -> Region:
    return Region(label, np.zeros((0, 0), bool), problem=f"Its '{label}' is drawn as '{kind}', which marks no area.")


def _points(coordinates: Any, shape: Shape) -> np.ndarray:
    points = np.array(coordinates, float).reshape(-1, 2)
    if not (np.abs(points) < 10 * max(shape)).all():
        raise InpaintError("One of its shapes reaches far outside the picture.")
    return points


def bitmap(label: str, png: bytes, left: int, top: int, shape: Shape) -> Region:
    with Image.open(BytesIO(png), formats=["PNG"]) as image:
        if image.width * image.height > 4 * shape[0] * shape[1]:
            raise InpaintError("One of its bitmaps is far larger than the picture.")
        pixels = np.atleast_3d(np.asarray(image))[..., -1] != 0
    inside = pixels[max(-top, 0) : max(shape[0] - top, 0), max(-left, 0) : max(shape[1] - left, 0)]
    return Region(label, inside, max(top, 0), max(left, 0))
