"""Which cells of a log are measurements, which rows are wanted, and the scale that suits its values."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Raster, Request
from inpaintkit_plugins.borehole import companion
from inpaintkit_plugins.borehole.painted import painted_gaps
from inpaintkit_plugins.borehole.plotted import grid_lines, with_lines_in_them

Scale = Literal["auto", "log", "linear"]
SAMPLE = 1_000_000


@dataclass(frozen=True)
class Cells:
    raster: Raster
    missing: np.ndarray
    estimated: np.ndarray
    """Filled by earlier runs."""
    drawn: np.ndarray
    """The grid lines of a plot."""
    measured: np.ndarray
    """None of those, and not marked to be replaced."""
    rows: np.ndarray
    """Whether each row is within the depths that were asked for."""
    logarithmic: bool


def sort_cells(request: Request, depth: tuple[float, float] | None, scale: Scale) -> Cells:
    raster, drawn = request.raster, np.zeros(request.raster.values.shape[:2], bool)
    missing = drawn if raster.missing is None else raster.missing
    if isinstance(request.nodata, tuple):
        missing = painted_gaps(np.atleast_3d(raster.values), request.nodata)
        drawn = grid_lines(np.atleast_3d(raster.values), request.nodata, missing)
        missing = with_lines_in_them(np.atleast_3d(raster.values), request.nodata, missing, drawn)
        drawn &= ~missing
    estimated = companion.read(raster)
    unknown = missing | estimated | drawn if request.hole is None else missing | estimated | drawn | request.hole
    rows, logarithmic = _rows_within(raster, depth), _wants_logarithm(raster, unknown, scale)
    return Cells(raster, missing, estimated, drawn, ~unknown, rows, logarithmic)


def parse_depth(text: str) -> tuple[float, float]:
    """TOP:BASE, of which either may be left out."""
    try:
        top, base = text.split(":")
        return float(top or "-inf"), float(base or "inf")
    except ValueError:
        raise InpaintError(f"`depth` takes TOP:BASE, such as 2100:2150.5, not '{text}'.") from None


def _rows_within(raster: Raster, depth: tuple[float, float] | None) -> np.ndarray:
    depths = np.arange(len(raster.values)) if raster.depths is None else raster.depths
    if depth is None:
        return np.ones(len(depths), bool)
    top, base = sorted(depth)
    within = (depths >= top) & (depths <= base)
    if not within.any():
        unit = "in row numbers, as it has no depths" if raster.depths is None else raster.depth_unit
        extent = f"{np.nanmin(depths):.10g} to {np.nanmax(depths):.10g} {unit}".strip()
        raise InpaintError(f"`depth` {top:.10g}:{base:.10g} holds no row: this log runs from {extent}.")
    return within


def _wants_logarithm(raster: Raster, unknown: np.ndarray, scale: Scale) -> bool:
    if scale == "linear" or (scale == "auto" and raster.values.dtype in (np.uint8, bool)):  # a picture has its scale
        return False
    rows = np.flatnonzero(~unknown.all(axis=1))
    rows = rows[:: 1 + len(rows) * unknown.shape[1] // SAMPLE]
    measured = raster.values[rows][~unknown[rows]]
    if not measured.size:
        return False
    low, lower, median, upper, high = np.percentile(measured, [1, 5, 50, 95, 99])
    if scale == "log":
        if median <= 0:
            raise InpaintError('`scale="log"` needs positive values, and most of these are not. Use `scale="linear"`.')
        return True
    unit = raster.unit.lower()
    if low <= 0 or "db" in unit or re.search(r"DYN|STAT?(\b|_)|NORM", raster.name.upper()):
        return False
    if re.search(r"ohm|mho|s/m", unit):
        return True
    if measured.min() < 0 or measured.max() <= 1 or measured.max() == 255:  # signed or normalised
        return False
    # Evenly spread values that start near zero span decades too, but only in their lowest few percent.
    return bool(upper > 50 * lower or (high > 30 * low and median < high / 5))
