"""The rules for borehole logs: which gaps to fill, and on what scale."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Domain, Plan, Raster, Request, View
from inpaintkit_plugins.borehole import companion
from inpaintkit_plugins.borehole.painted import painted_gaps
from inpaintkit_plugins.borehole.preview import draw_log

if TYPE_CHECKING:
    from matplotlib.figure import SubFigure

Scale = Literal["auto", "log", "linear"]
MIN_MEASURED = 0.15
SAMPLE = 1_000_000

logger = logging.getLogger("inpaintkit.plugins")


@dataclass(frozen=True)
class LogPlan(Plan):
    raster: Raster = field(kw_only=True)
    estimated: np.ndarray = field(kw_only=True)
    """The cells that earlier runs filled."""

    def companions(self, output: Path) -> dict[Path, Callable[[Path], None]]:
        return {companion.path_of(output, self.raster): lambda path: companion.write(path, self.hole | self.estimated)}

    def draw(self, panel: "SubFigure", raster: Raster, filled: np.ndarray, views: dict[str, View]) -> bool:
        if filled.ndim == 2:
            draw_log(panel, raster, self, filled, views)
        return filled.ndim == 2


class Borehole(Domain):
    baseline = "linear"

    def __init__(
        self, depth: tuple[float, float] | str | None = None, min_measured: float = MIN_MEASURED, scale: Scale = "auto"
    ) -> None:
        if not 0 <= min_measured <= 1:
            raise InpaintError(f"`min_measured` is a share from 0 to 1, such as {MIN_MEASURED}, not {min_measured:g}.")
        if scale not in get_args(Scale):
            raise InpaintError(f"`scale` is auto, log or linear, not '{scale}'.")
        self.depth = _parse_depth(depth) if isinstance(depth, str) else depth
        self.min_measured, self.scale = min_measured, scale

    @classmethod
    def claims(cls, request: Request) -> bool:
        raster = request.raster
        if raster.depths is not None:
            return True
        if raster.path is None or raster.georeferenced:
            return False
        measurements = raster.values.ndim == 2 and raster.values.dtype.kind in "fi" and request.hole is None
        return measurements or (isinstance(request.nodata, tuple) and request.wrap == "x")

    def plan(self, request: Request) -> Plan:
        """Fill the marked cells, by default the nulls, within the depths. A null in a nearly empty row stays."""
        raster = request.raster
        if request.grow and request.hole is None:
            raise InpaintError("`grow` would replace measured values. Leave it out, or mark them with `mask`.")
        missing = np.zeros(raster.values.shape[:2], bool) if raster.missing is None else raster.missing
        if isinstance(request.nodata, tuple):
            missing = painted_gaps(np.atleast_3d(raster.values), request.nodata)
        wanted, estimated = missing if request.hole is None else request.hole, companion.read(raster)
        unmeasured, label = missing | estimated, f"{raster.name}: " if raster.name else ""

        rows = _rows_within(raster, self.depth)
        empty = np.count_nonzero(~unmeasured, axis=1) / missing.shape[1] < self.min_measured
        hole = wanted & rows[:, None]
        left = hole[empty] & missing[empty]
        hole[empty] &= ~left
        if left.any():
            logger.warning(
                "%s%d rows with under %g%% measured stay null; `min_measured` moves that threshold.",
                *(label, left.any(axis=1).sum(), 100 * self.min_measured),
            )
        logarithmic = _wants_logarithm(raster, unmeasured | wanted, self.scale)
        if logarithmic and self.scale == "auto" and hole.any():
            logger.info('%sfilling in log space; `scale="linear"` overrides that.', label)
        return LogPlan(hole, unmeasured & ~hole, logarithmic, along_rows=True, raster=raster, estimated=estimated)


def _parse_depth(text: str) -> tuple[float, float]:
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
    if scale == "linear" or (scale == "auto" and raster.values.dtype == np.uint8):  # a picture has its scale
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
