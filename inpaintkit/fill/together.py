"""Fill several maps of one material as the channels of one raster, so that all are copied from the same places."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from inpaintkit.errors import InpaintError
from inpaintkit.fill.pipeline import Pipeline, Planned
from inpaintkit.interfaces import Fill, Raster


def plan_together(pipeline: Pipeline, rasters: Sequence[Raster], mask: Any) -> Planned:
    """The first map decides, and a pixel that any of them lacks counts as missing in all."""
    if len(sizes := {f"{raster.values.shape[1]}x{raster.values.shape[0]}" for raster in rasters}) > 1:
        raise InpaintError(f"`together` needs maps of one size, but these are {' and '.join(sorted(sizes))}.")
    missing = [raster.missing for raster in rasters if raster.missing is not None]
    planned = pipeline.plan(replace(rasters[0], missing=np.logical_or.reduce(missing) if missing else None), mask)
    if planned.plan.along_rows:
        raise InpaintError("`together` is for the maps of a material. Fill these one by one.")
    if (model := pipeline.model(planned.domain)).method.channels is not None:
        raise InpaintError(f"'{model.name}' fills a few channels at a time, so it cannot keep maps `together`.")
    return planned


def fill_together(pipeline: Pipeline, planned: Planned, rasters: Sequence[Raster], **how: Any) -> list[Fill]:
    """`how` is as for `Pipeline.fill`."""
    if how.get("with_uncertainty"):
        raise InpaintError("Maps that are filled `together` have no common unit for an uncertainty. Leave one out.")
    stack = Raster(np.dstack([raster.values for raster in rasters]))
    filled = pipeline.fill(replace(planned, request=replace(planned.request, raster=stack)), finish=False, **how).image
    fills, ends = [], np.cumsum([np.atleast_3d(raster.values).shape[2] for raster in rasters])
    for raster, part in zip(rasters, np.split(filled, ends[:-1], axis=2), strict=True):
        rounded = np.rint(part) if raster.values.dtype.kind != "f" and part.dtype.kind == "f" else part
        image = rounded.astype(raster.values.dtype).reshape(*filled.shape[:2], *raster.values.shape[2:])
        planned.domain.finish(raster, image, planned.plan)
        fills.append(Fill(image))
    return fills
