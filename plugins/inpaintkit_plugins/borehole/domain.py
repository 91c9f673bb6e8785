"""The rules for borehole logs: which gaps to fill, and on what scale."""

from __future__ import annotations  # else `inspect` fails on the names that only a type checker imports

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Domain, Fill, FillStep, Plan, Raster, Request, View
from inpaintkit_plugins.borehole import companion
from inpaintkit_plugins.borehole.cells import Cells, Scale, parse_depth, sort_cells
from inpaintkit_plugins.borehole.plotted import keep_to_scale
from inpaintkit_plugins.borehole.preview import draw_log

if TYPE_CHECKING:
    from matplotlib.figure import SubFigure

MIN_MEASURED = 0.15

logger = logging.getLogger("inpaintkit.plugins")


@dataclass(frozen=True)
class LogPlan(Plan):
    cells: Cells = field(kw_only=True)
    equalised: np.ndarray | None = field(default=None, kw_only=True)
    """The values to fill from and to return, in place of the raster's."""

    def fill(self, values: np.ndarray, step: FillStep) -> Fill:
        fill = step(values if self.equalised is None else self.equalised, self.hole, self.ignore)
        if values.dtype == np.uint8 and values.shape[2:] in ((3,), (4,)):
            changed = self.hole if self.equalised is None else self.hole | (self.equalised != values).any(axis=2)
            keep_to_scale(fill.image, changed, values[self.cells.measured])
        return fill

    def companions(self, output: Path) -> dict[Path, Callable[[Path], None]]:
        raster, estimated = self.cells.raster, self.cells.estimated
        equalised = self.equalised is not None or companion.was_equalised(raster)
        return {companion.path_of(output, raster): lambda path: companion.write(path, self.hole | estimated, equalised)}

    def draw(self, panel: SubFigure, raster: Raster, filled: np.ndarray, views: dict[str, View]) -> bool:
        if filled.ndim == 2:
            draw_log(panel, raster, self, filled, views)
        return filled.ndim == 2


class Borehole(Domain):
    model = "strata"
    baseline = "linear"

    def __init__(
        self,
        depth: tuple[float, float] | str | None = None,
        min_measured: float = MIN_MEASURED,
        scale: Scale = "auto",
        equalise: bool = False,
    ) -> None:
        if not 0 <= min_measured <= 1:
            raise InpaintError(f"`min_measured` is a share from 0 to 1, such as {MIN_MEASURED}, not {min_measured:g}.")
        if scale not in get_args(Scale):
            raise InpaintError(f"`scale` is auto, log or linear, not '{scale}'.")
        self.depth = parse_depth(depth) if isinstance(depth, str) else depth
        self.min_measured, self.scale, self.equalise = min_measured, scale, equalise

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
        cells, label = sort_cells(request, self.depth, self.scale), f"{raster.name}: " if raster.name else ""
        missing, unmeasured = cells.missing, cells.missing | cells.estimated

        empty = np.count_nonzero(~unmeasured, axis=1) / missing.shape[1] < self.min_measured
        hole = (missing if request.hole is None else request.hole) & cells.rows[:, None]
        left = hole[empty] & missing[empty]
        hole[empty] &= ~left
        if left.any():
            logger.warning(
                "%s%d rows with under %g%% measured stay null; `min_measured` moves that threshold.",
                *(label, left.any(axis=1).sum(), 100 * self.min_measured),
            )
        if cells.logarithmic and self.scale == "auto" and hole.any():
            logger.info('%sfilling in log space; `scale="linear"` overrides that.', label)
        plan = LogPlan(hole, (unmeasured | cells.drawn) & ~hole, cells.logarithmic, along_rows=True, cells=cells)
        return _with_equal_buttons(plan, label) if self.equalise else plan


def _with_equal_buttons(plan: LogPlan, label: str) -> LogPlan:
    from inpaintkit_plugins.borehole.equalise import dead_buttons, equalised

    result, rows = plan.cells.raster.values.copy(), plan.cells.rows[:, None]
    channels = np.atleast_3d(result)
    measured = plan.cells.measured & (np.isfinite(channels) & (channels > 0 if plan.logarithmic else True)).all(axis=2)
    scaled = np.where(measured[..., None], channels, 1).astype(np.result_type(channels, np.float32))
    scaled = np.log(scaled) if plan.logarithmic else scaled
    dead = dead_buttons(scaled.mean(axis=2), measured)
    measured &= ~dead
    changed = measured & rows
    for channel, values in zip(np.moveaxis(channels, 2, 0), np.moveaxis(scaled, 2, 0), strict=True):
        if changed.any():
            even = equalised(values, measured)[changed].clip(values[measured].min(), values[measured].max())
            even = np.exp(even) if plan.logarithmic else even
            channel[changed] = even if channel.dtype.kind == "f" else np.rint(even)
    logger.warning(
        "%s`equalise` changed the measured values, and found %d cells of dead buttons.", label, (dead & rows).sum()
    )
    hole = plan.hole | (dead & rows)
    return replace(plan, hole=hole, ignore=(dead | plan.ignore) & ~hole, equalised=result)
