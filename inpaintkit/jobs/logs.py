"""The rules for borehole logs: which gaps to fill, and on what scale."""

import logging
import re
from typing import Literal, get_args

import numpy as np

from inpaintkit.errors import InpaintError
from inpaintkit.interfaces import Raster
from inpaintkit.jobs.plan import Plan

Scale = Literal["auto", "log", "linear"]
MIN_MEASURED = 0.15
SAMPLE = 1_000_000

logger = logging.getLogger(__name__)


def is_log(raster: Raster, *, masked: bool) -> bool:
    """Whether it has depths, or is one band of measurements whose nulls, rather than a mask, say what to fill."""
    measurements = raster.values.ndim == 2 and raster.values.dtype.kind in "fi"
    return raster.depths is not None or (measurements and not masked)


def plan(
    raster: Raster,
    *,
    hole: np.ndarray | None = None,
    depth: tuple[float, float] | None = None,
    min_measured: float = MIN_MEASURED,
    scale: Scale = "auto",
) -> Plan:
    """Choose the cells to fill: `hole`, by default the nulls, within `depth` and outside nearly empty rows."""
    if not 0 <= min_measured <= 1:
        raise InpaintError(f"--min-measured is a share from 0 to 1, such as {MIN_MEASURED}, not {min_measured:g}.")
    if scale not in get_args(Scale):
        raise InpaintError(f"--scale is auto, log or linear, not '{scale}'.")
    missing = np.zeros(raster.values.shape[:2], bool) if raster.missing is None else raster.missing
    wanted = missing if hole is None else hole
    label = f"{raster.name}: " if raster.name else ""

    rows = _rows_within(raster, depth) & wanted.any(axis=1)
    sparse = rows & (np.count_nonzero(~missing, axis=1) / missing.shape[1] < min_measured)
    if sparse.any():
        logger.warning(
            "%s%d rows with under %g%% measured stay null; --min-measured moves that threshold.",
            *(label, sparse.sum(), 100 * min_measured),
        )
    chosen = wanted & (rows & ~sparse)[:, None]
    logarithmic = bool(chosen.any()) and _wants_logarithm(raster, missing | wanted, scale)
    if logarithmic and scale == "auto":
        logger.info("%sfilling in log space; --scale linear overrides that.", label)
    return Plan(chosen, missing & ~chosen, logarithmic, is_log=True)


def parse_depth(text: str) -> tuple[float, float]:
    """TOP:BASE, of which either may be left out."""
    try:
        top, base = text.split(":")
        return float(top or "-inf"), float(base or "inf")
    except ValueError:
        raise InpaintError(f"--depth takes TOP:BASE, such as 2100:2150.5, not '{text}'.") from None


def _rows_within(raster: Raster, depth: tuple[float, float] | None) -> np.ndarray:
    depths = np.arange(len(raster.values)) if raster.depths is None else raster.depths
    if depth is None:
        return np.ones(len(depths), bool)
    top, base = sorted(depth)
    within = (depths >= top) & (depths <= base)
    if not within.any():
        unit = "in row numbers, as it has no depths" if raster.depths is None else raster.depth_unit
        extent = f"{np.nanmin(depths):.10g} to {np.nanmax(depths):.10g} {unit}".strip()
        raise InpaintError(f"--depth {top:.10g}:{base:.10g} holds no row: this log runs from {extent}.")
    return within


def _wants_logarithm(raster: Raster, unknown: np.ndarray, scale: Scale) -> bool:
    if scale == "linear":
        return False
    rows = np.flatnonzero(~unknown.all(axis=1))
    rows = rows[:: 1 + len(rows) * unknown.shape[1] // SAMPLE]
    measured = raster.values[rows][~unknown[rows]]
    if not measured.size:
        return False
    low, lower, median, upper, high = np.percentile(measured, [1, 5, 50, 95, 99])
    if scale == "log":
        if median <= 0:
            raise InpaintError("--scale log needs positive values, and most of these are not. Use --scale linear.")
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
