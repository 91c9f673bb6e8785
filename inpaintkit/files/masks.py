"""The one rule that turns any mask into a binary hole. docs/pictures.md states it for users."""

import logging
from functools import reduce
from os import PathLike
from typing import Any

import cv2
import numpy as np
from PIL import Image

from inpaintkit.errors import InpaintError
from inpaintkit.files import levels
from inpaintkit.files.reading import read
from inpaintkit.interfaces import Raster, ReadOptions

logger = logging.getLogger(__name__)


def hole_from(mask: Any, shape: tuple[int, ...], invert: bool = False) -> np.ndarray:
    """The hole that an array, PIL image, tensor or file marks, as a boolean array of `shape`."""
    name, raster = f"The mask {mask}" if isinstance(mask, str | PathLike) else "The mask", _raster(mask, shape)
    if (given := raster.values).dtype == bool and given.shape == tuple(shape):
        return given.view(np.uint8) == 0 if invert else given.view(np.uint8) != 0  # Pillow's True is 255
    colours, opaque = _channels(raster.values, tuple(shape), name), None
    if len(colours) in (2, 4) and (alpha := colours.pop()).min() < alpha.max():
        opaque = alpha > alpha.max() / 2
        # Brushes paint opaque strokes and erasers clear ones. Either way, the marks are the smaller part.
        if opaque.mean() <= 0.5 or not _is_drawing(reduce(np.maximum, colours), opaque):
            clear = (opaque.mean() > 0.5) != invert
            notice = "%s has its shape in alpha: the %s part is the hole. `invert_mask` chooses the part."
            logger.warning(notice, name, "transparent" if clear else "opaque")
            return levels.marked(alpha.max() - alpha if clear else alpha, False, name)
    level, palest = reduce(np.maximum, colours), reduce(np.minimum, colours)
    black = levels.FAINT * levels.white(level)
    if invert and palest.max() > 4 * black and palest.min() < palest.max():
        level, invert = palest.max() - palest, False  # whatever is not white, with its soft edge
    elif level.min() > black and (level - palest).max() > black:
        other = reduce(np.maximum, (np.abs(each - np.float32(np.median(each))) for each in colours))
        if np.median(other) < black / 8:
            logger.warning("%s has no black: whatever differs from its main colour is the hole.", name)
            level = other
    hole = levels.marked(level, raster.lossy, name) ^ invert
    return hole if opaque is None else hole & (alpha > 0)


def _raster(mask: Any, shape: tuple[int, ...]) -> Raster:
    if isinstance(mask, str | PathLike):
        limit = max(ReadOptions.max_megapixels, shape[0] * shape[1] / 1e6 + 1)  # lifted if it was for the image
        raster = read(mask, ReadOptions(max_megapixels=limit)).rasters[0]
        if raster.missing is not None:
            raster.values[raster.missing] = 0
        return raster
    if isinstance(mask, Image.Image) and mask.mode in ("P", "PA", "CMYK"):
        coloured = mask.convert("RGBA")
        mask = mask if mask.mode == "P" and coloured.getcolors(1) else coloured  # with no palette, all look alike
    elif hasattr(mask, "detach"):
        mask = (mask.float() if mask.is_floating_point() else mask).detach().cpu()
    return Raster(np.asarray(mask), lossy=hasattr(mask, "quantization"))


def _channels(array: np.ndarray, shape: tuple[int, ...], name: str) -> list[np.ndarray]:
    """As levels from 0 up."""
    if array.dtype.kind not in "buif" or array.ndim < 2:
        raise InpaintError("A mask is an array of numbers with rows and columns, a PIL image, a tensor or a path.")
    if array.dtype.kind in "if":
        array = np.nan_to_num(array).clip(0)
        array = array > 0.5 if array.max() < 1.5 else array.round()  # from 0 to 1, they are probabilities
    array = array.view(np.uint8) if array.dtype == bool else array
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    if array.shape == shape:
        return [array]
    if array.ndim == 3 and array.shape[:2] == shape and array.shape[2] <= 4:
        return list(np.moveaxis(array, 2, 0))
    if array.ndim == 3 and array.shape[1:] == shape and len(array) <= 4:
        return list(array)
    if shape in (array.shape[:2], array.shape[-2:]):
        raise InpaintError(
            f"{name} is a volume of shape {array.shape}, but a hole is the same in every channel."
            f" Give one mask of shape {shape}, or fill the slices one by one."
        )
    rows, columns = array.shape[:2] if array.shape[-1] <= 4 else array.shape[-2:]
    raise InpaintError(
        f"{name} is {columns}x{rows} pixels, but the image is {shape[1]}x{shape[0]}. Give a mask of the image's size."
    )


def _is_drawing(level: np.ndarray, opaque: np.ndarray) -> bool:
    """Whether the colours are visible marks on black, rather than a flat colour or a photograph."""
    black, white = level <= levels.FAINT * level.max(), level > (1 - levels.FAINT) * level.max()
    return bool(black.any() and (white & opaque).any() and (black | white).mean() > 0.9)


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
        near[:] = cv2.distanceTransform(1 - near, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) ** 2 < radius**2 + 0.5
    return grown[margins[0] : margins[0] + hole.shape[0], margins[1] : margins[1] + hole.shape[1]].view(bool)
