"""The one rule that turns any mask into a binary hole. docs/pictures.md states it for users."""

import logging
from functools import reduce
from os import PathLike
from typing import Any

import cv2
import numpy as np
from PIL import Image

from inpaintkit.errors import InpaintError
from inpaintkit.files.reading import read
from inpaintkit.interfaces import ReadOptions

logger = logging.getLogger(__name__)

BLACK = 1 / 8
"""Up to this share of white, a pixel is black."""
PATCH = 48
"""Dim marks of fewer pixels than this are noise, such as JPEG's ringing."""


def hole_from(mask: Any, shape: tuple[int, ...]) -> np.ndarray:
    """The hole that an array, PIL image, tensor or file marks, as a boolean array of `shape`."""
    name = f"The mask {mask}" if isinstance(mask, str | PathLike) else "The mask"
    bands = _bands(_as_array(mask, shape), tuple(shape), name)
    if len(bands) not in (2, 4):
        return _marked(bands, name)
    *colours, alpha = bands
    if alpha.min() == alpha.max():
        return _marked(colours, name)
    opaque = _bright(alpha)
    if _is_drawing(colours, opaque):
        return _marked(colours, name) & opaque
    # Brushes paint opaque strokes and erasers clear ones. Either way, the marks are the smaller part.
    part = "opaque" if opaque.mean() <= 0.5 else "transparent"
    logger.warning(
        "%s has its shape in alpha: the %s part is the hole. `invert_mask=True` takes the other.", name, part
    )
    return opaque if part == "opaque" else ~opaque


def _as_array(mask: Any, shape: tuple[int, ...]) -> np.ndarray:
    if isinstance(mask, str | PathLike):
        limit = max(ReadOptions.max_megapixels, shape[0] * shape[1] / 1e6 + 1)  # lifted if it was for the image
        return read(mask, ReadOptions(max_megapixels=limit)).rasters[0].values
    if isinstance(mask, Image.Image) and mask.mode in ("P", "PA", "CMYK"):
        coloured = mask.convert("RGBA")
        # Indices that were given no palette all look alike.
        return np.asarray(mask if mask.mode == "P" and coloured.getcolors(1) else coloured)
    if hasattr(mask, "detach"):
        mask = mask.detach().cpu()
        return (mask.float() if mask.is_floating_point() else mask).numpy()
    return np.asarray(mask)


def _bands(array: np.ndarray, shape: tuple[int, ...], name: str) -> list[np.ndarray]:
    if array.dtype.kind not in "buif" or array.ndim < 2:
        raise InpaintError("A mask is an array of numbers with rows and columns, a PIL image, a tensor or a path.")
    if array.dtype.kind == "f":
        array = np.nan_to_num(array)
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    if array.shape == shape:
        return [array]
    if array.ndim == 3 and array.shape[:2] == shape and array.shape[2] <= 4:
        return list(np.moveaxis(array, 2, 0))
    if array.ndim == 3 and array.shape[1:] == shape and len(array) <= 4:
        return list(array)
    rows, columns = array.shape[:2] if array.shape[-1] <= 4 else array.shape[-2:]
    raise InpaintError(
        f"{name} is {columns}x{rows} pixels, but the image is {shape[1]}x{shape[0]}. Give a mask of the image's size."
    )


def _white(level: np.ndarray) -> float:
    peak = float(level.max())
    return 1 if peak <= 1 else 255 if peak <= 255 else max(peak, 65535)


def _is_drawing(colours: list[np.ndarray], opaque: np.ndarray) -> bool:
    """Whether the colours are visible marks on black, rather than a flat colour or a photograph."""
    level = reduce(np.maximum, colours)
    peak = float(level.max())
    black, white = level <= BLACK * peak, level > (1 - BLACK) * peak
    return bool(black.any() and (white & opaque).any() and (black | white).mean() > 0.9)


def _marked(colours: list[np.ndarray], name: str) -> np.ndarray:
    level = reduce(np.maximum, colours)
    if len(colours) == 3 and level.min() > BLACK * _white(level):
        palest = reduce(np.minimum, colours)
        if (level - palest).max() > BLACK * _white(level):
            logger.warning("%s has no black: whatever differs from its main colour is the hole.", name)
            level = reduce(np.maximum, (np.abs(band - np.float32(np.median(band))) for band in colours))
    return _bright(level)


def _bright(level: np.ndarray) -> np.ndarray:
    if level.dtype == bool:
        # Pillow's booleans hold 255, which other libraries misread.
        return level if level.view(np.uint8).max() <= 1 else level.view(np.uint8) != 0
    darkest, peak, white = float(level.min()), float(level.max()), _white(level)
    if peak <= BLACK * white and darkest < peak:
        return _numbered(level, level > 0)
    if peak - darkest <= BLACK * white / 2:
        return np.full(level.shape, peak > white / 2)
    hole = level > (darkest + peak) / 2
    left, top, width, height = cv2.boundingRect(((level > darkest) ^ hole).view(np.uint8))
    if width:
        box = np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
        black = level[box] <= darkest + BLACK * (peak - darkest)
        hole[box] |= _patches(~black & ~hole[box])
        faint = black & (level[box] > 0)
        if np.count_nonzero(faint) < level.size - np.count_nonzero(level):
            hole[box] |= _numbered(level[box], faint)
    return hole


def _patches(dim: np.ndarray) -> np.ndarray:
    _, patches, stats, _ = cv2.connectedComponentsWithStats(dim.astype(np.uint8), connectivity=4)
    return dim & (stats[:, cv2.CC_STAT_AREA] >= PATCH)[patches.view(np.int32)]


def _numbered(level: np.ndarray, faint: np.ndarray) -> np.ndarray:
    """Values that look black are class numbers if most equal their neighbours, and else noise."""
    across, down = level[:, 1:] == level[:, :-1], level[1:] == level[:-1]
    even = max(np.count_nonzero(faint[:, 1:] & across), np.count_nonzero(faint[1:] & down))
    return faint if even >= 0.75 * np.count_nonzero(faint) else np.zeros_like(faint)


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
