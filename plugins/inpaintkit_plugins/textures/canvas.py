"""A plan that fills a canvas of another size than the picture."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Plan, Request


@dataclass(frozen=True)
class CanvasPlan(Plan):
    """`hole` has the canvas's size."""

    corner: tuple[int, int] = field(kw_only=True)
    """Where the picture's first pixel lies on the canvas. What runs over its edges is cut off."""

    def canvas(self, values: np.ndarray) -> np.ndarray:
        return placed(values, self.corner, self.hole.shape)

    def draw(self, *_: Any) -> bool:
        raise InpaintError("`preview` is for fills that keep the picture's frame. Leave it out.")


def placed(values: np.ndarray, corner: tuple[int, int], shape: tuple[int, ...]) -> np.ndarray:
    """`values` on a canvas of zeros."""
    canvas = np.zeros((*shape, *values.shape[2:]), values.dtype)
    cut = values[max(-corner[0], 0) :, max(-corner[1], 0) :]
    onto = canvas[max(corner[0], 0) :, max(corner[1], 0) :][: len(cut), : cut.shape[1]]
    onto[...] = cut[: len(onto), : onto.shape[1]]
    return canvas


def known_in(request: Request) -> np.ndarray:
    """What is marked or missing is filled along with the rest."""
    raster, known = request.raster, np.ones(request.raster.values.shape[:2], bool)
    if raster.georeferenced or raster.depths is not None:
        raise InpaintError("Its pixels have places on a map or in a well, which a new frame would make wrong.")
    for unknown in (raster.missing, request.hole):
        if unknown is not None:
            known &= ~unknown
    if not known.any():
        raise InpaintError("It has no known pixel.")
    return known
