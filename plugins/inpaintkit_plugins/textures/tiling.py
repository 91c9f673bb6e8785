"""Make a picture repeat with no seam, by filling a strip along the edges that are to join."""

import logging
from dataclasses import dataclass

import cv2
import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Fill, FillStep, Plan, Request
from inpaintkit_plugins.pictures.domain import Picture
from inpaintkit_plugins.textures.canvas import CanvasPlan, known_in, placed
from inpaintkit_plugins.textures.periods import period

STRIP = 1 / 10
"""This share of the picture is filled at each end."""
SLACK = 1 / 16
"""A pattern that misses its own start by less than this share of a period is left for the fill to join."""

logger = logging.getLogger("inpaintkit.plugins")


@dataclass(frozen=True)
class TilePlan(CanvasPlan):
    def fill(self, values: np.ndarray, step: FillStep) -> Fill:
        # Where two strips cross comes last. So no part of the hole runs all the way round, and each has room to join.
        rows, columns = (np.asarray(self.hole.all(axis, keepdims=True)) for axis in (1, 0))
        image, left, maps = self.canvas(values), self.hole, list[np.ndarray]()
        for part in (self.hole & ~rows, rows & ~columns, rows & columns):
            left = left & ~part
            fill = step(image, part, left)
            image, maps = fill.image, maps + ([] if fill.uncertainty is None else [fill.uncertainty])
        shape = values.shape[:2]
        return Fill(_stretched(image, shape), _stretched(np.sum(maps, 0), shape) if maps else None)


class Tile(Picture):
    def plan(self, request: Request) -> Plan:
        if request.wrap == "none":
            raise InpaintError('`wrap` says which edges are to join: "x", "y" or "xy".')
        known = known_in(request)
        shape, axes = list(known.shape), [axis for axis, name in enumerate("yx") if name in request.wrap]
        for axis in axes:
            if shape[axis] < 4:
                raise InpaintError("It is too small to tile: a side that repeats needs 4 pixels.")
            shape[axis] = _whole_periods(shape[axis], period(request.raster.values, known, axis), axis)
        corner = (shape[0] - known.shape[0]) // 2, (shape[1] - known.shape[1]) // 2
        hole = ~placed(known, corner, tuple(shape))
        for axis in axes:
            ends, width = np.moveaxis(hole, axis, 0), max(1, round(STRIP * shape[axis]))
            ends[:width] = ends[-width:] = True
        return TilePlan(hole, corner=corner)


def _whole_periods(side: int, length: float | None, axis: int) -> int:
    """No fill can join courses that are out of step, so the canvas holds a whole number of them."""
    if length is None:
        return side
    count = round(side / length)
    if abs(count * length - side) < max(SLACK * length, 1):
        return side
    change, way = side / (count * length) - 1, ("height", "width")[axis]
    logger.info(
        "Its pattern is scaled by %+.1f%% in %s, so that it repeats exactly %d times.", 100 * change, way, count
    )
    return round(count * length)


def _stretched(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resampled around the wrap, so that no seam comes back."""
    if values.shape[:2] == shape:
        return values
    rows, columns = (
        (np.arange(new, dtype=np.float32) + 0.5) * old / new - 0.5
        for new, old in zip(shape, values.shape, strict=False)
    )
    places, planes = np.meshgrid(columns, rows), []
    for plane in np.moveaxis(np.atleast_3d(values), 2, 0):
        exact = plane.astype(np.result_type(plane, np.float32))
        moved = cv2.remap(exact, places[0], places[1], cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_WRAP)
        moved = moved.clip(exact.min(), exact.max())
        planes.append((moved if values.dtype.kind == "f" else np.rint(moved)).astype(values.dtype))
    return np.dstack(planes).reshape(*shape, *values.shape[2:])
