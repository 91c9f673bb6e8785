"""Decide what to fill in a raster, from its mask or else from its missing pixels."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from inpaintkit import bands, files
from inpaintkit.errors import InpaintError
from inpaintkit.files.labels import LabelReader
from inpaintkit.hub import Model
from inpaintkit.interfaces import Raster, Wrap
from inpaintkit.jobs import conveyor, logs
from inpaintkit.jobs.options import Options, split
from inpaintkit.jobs.plan import Plan


@dataclass(frozen=True)
class _GapPlan(Plan):
    """Fills a picture's missing pixels, and not the bands of them that were measured."""

    raster: Raster = field(kw_only=True)

    def fill(
        self, model: Model, values: np.ndarray, wrap: Wrap, **options: Any
    ) -> tuple[np.ndarray, np.ndarray | None]:
        filled, doubt = super().fill(model, values, wrap, **options)
        bands.keep_measured(self.raster, filled)
        return filled, doubt


class Planner:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.labels = LabelReader(split(options.classes))

    def plan(self, raster: Raster, source: Path, mask: Any) -> Plan:
        options, missing = self.options, raster.missing
        as_log = logs.is_log(raster, masked=mask is not None) or options.depth is not None or options.scale != "auto"
        if as_log and raster.values.ndim != 2:
            raise InpaintError("--depth and --scale are for logs, which have one value in each cell. Leave them out.")
        hole = None if mask is None else self._hole(mask, source, raster)
        if mask is None and (options.invert_mask or self.labels.classes):
            raise InpaintError("--invert-mask and --classes need a --mask.")
        if as_log:
            if options.grow and mask is None:
                raise InpaintError("--grow would replace measured values. Leave it out, or mark them with --mask.")
            return logs.plan(
                raster, hole=hole, depth=options.interval, min_measured=options.min_measured, scale=options.scale
            )
        if hole is not None:
            unwrapped = (options.wrap or raster.wrap) == "none"
            return conveyor.plan(raster.values, hole) if missing is None and unwrapped else Plan(hole, missing)
        if missing is not None and missing.any():
            return _GapPlan(self._grown(missing, raster), raster=raster)
        if options.nodata is None and not options.check:
            raise InpaintError("Nothing marks a hole. Give --mask, or --nodata for the value or colour of the gaps.")
        return Plan(np.zeros(raster.values.shape[:2], bool))

    def _hole(self, mask: Any, source: Path, raster: Raster) -> np.ndarray:
        shape = raster.values.shape[0], raster.values.shape[1]
        path = Path(mask) if isinstance(mask, str | os.PathLike) else None
        if path and (self.labels.classes or path.suffix.lower() in files.suffixes("labels") - files.suffixes()):
            hole = self.labels.hole(path, source, shape)
        elif self.labels.classes:
            raise InpaintError("--classes needs a label file as the mask.")
        else:
            hole = files.hole_from(mask, shape)
        return self._grown(~hole if self.options.invert_mask else hole, raster)

    def _grown(self, hole: np.ndarray, raster: Raster) -> np.ndarray:
        return grow(hole, self.options.grow, self.options.wrap or raster.wrap)


def grow(hole: np.ndarray, radius: int, wrap: str = "none") -> np.ndarray:
    """Add every pixel within `radius` of the hole, also across edges that wrap."""
    if not radius or not hole.any():
        return hole
    margins = [min(radius, side) * (axis in wrap) for axis, side in zip("yx", hole.shape, strict=True)]
    grown = np.pad(hole, [(margin, margin) for margin in margins], "wrap").astype(np.uint8, order="C")
    left, top, width, height = cv2.boundingRect(grown)
    near = grown[max(top - radius, 0) : top + height + radius, max(left - radius, 0) : left + width + radius]
    if radius <= 8:  # a disc costs its area for each pixel; a distance map costs more, but the same at any radius
        steps = np.arange(-radius, radius + 1)
        near[:] = cv2.dilate(near, (np.hypot(steps, steps[:, None]) <= radius).astype(np.uint8))
    else:
        near[:] = cv2.distanceTransform(1 - near, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) <= radius
    return grown[margins[0] : margins[0] + hole.shape[0], margins[1] : margins[1] + hole.shape[1]].view(bool)
