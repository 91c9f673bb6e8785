"""The rules for photographs, textures and maps."""

import logging

import cv2
import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Domain, Plan, Raster, Request, grow
from inpaintkit_plugins.pictures.normals import keep_unit_length

logger = logging.getLogger("inpaintkit.plugins")


class Picture(Domain):
    def __init__(self, fill_outside: bool = False) -> None:
        self.fill_outside = fill_outside

    def plan(self, request: Request) -> Plan:
        raster, missing = request.raster, request.raster.missing
        if request.hole is not None:
            return Plan(request.hole, missing)
        if missing is None:
            if request.nodata is None and not raster.georeferenced:
                raise InpaintError("Nothing marks a hole. Give `mask`, `find`, or `nodata` for the value of the gaps.")
            return Plan(np.zeros(raster.values.shape[:2], bool))
        if not raster.georeferenced or self.fill_outside:
            return Plan(grow(missing, request.grow or 0, request.wrap))
        outside = _touching_border(missing)
        if outside.any():
            logger.info("No-data that touches the border stays; `fill_outside=True` fills it too.")
        return Plan(grow(missing & ~outside, request.grow or 0, request.wrap) & ~outside, outside)

    def finish(self, raster: Raster, filled: np.ndarray, plan: Plan) -> None:
        keep_unit_length(raster.values, filled, plan.hole)


def _touching_border(mask: np.ndarray) -> np.ndarray:
    framed = np.pad(mask, 1, constant_values=True).view(np.uint8)
    cv2.floodFill(framed, None, (0, 0), (2,), flags=8)
    return framed[1:-1, 1:-1] == 2
