"""Cut the pictures that are scored out of an image of any size and type."""

import cv2
import numpy as np

from inpaintkit import bands
from inpaintkit.datasets import to_unit
from inpaintkit.errors import InpaintError
from inpaintkit.interfaces import Raster

LEAST_MEASURED = 0.25
LARGEST_WHOLE = 2048 * 2048
Crop = tuple[str, np.ndarray, np.ndarray]
"""What to add to the image's name, 8-bit RGB pixels, and the gaps."""


def _eight_bit(raster: Raster) -> tuple[np.ndarray, np.ndarray]:
    """Eight bits are what every outside tool reads, so that is what all entrants get."""
    values, gaps = np.atleast_3d(raster.values), raster.missing
    if values.dtype != np.uint8:
        unit, gaps = to_unit(raster)
        values = np.rint(unit * 255).astype(np.uint8)
    return values, np.broadcast_to(False, values.shape[:2]) if gaps is None else gaps


def _crop(suffix: str, values: np.ndarray, gaps: np.ndarray) -> Crop:
    rgb = bands.rgb(values)
    rgb[gaps] = 0
    return suffix, rgb, gaps.copy()


def whole(raster: Raster) -> Crop:
    height, width = raster.values.shape[:2]
    if height * width > LARGEST_WHOLE:
        raise InpaintError(f"At {width}x{height} it is too large to score whole. Crop it to 2048x2048 pixels or fewer.")
    return _crop("", *_eight_bit(raster))


def squares(raster: Raster, size: int, resize: bool, most: int | None) -> list[Crop]:
    """The central square; of an image at least twice as long as wide, such as a log, squares all along it."""
    values, gaps = _eight_bit(raster)
    if resize and min(gaps.shape) > size:
        width, height = (round(side * size / min(gaps.shape)) for side in gaps.shape[::-1])
        values = np.atleast_3d(cv2.resize(bands.colours(values), (width, height), interpolation=cv2.INTER_AREA))
        if gaps.any():
            gaps = cv2.resize(gaps.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA) > 0
        else:
            gaps = np.zeros((height, width), bool)

    def starts(side: int) -> range:
        count = max(side // size, 1) if side >= 2 * min(gaps.shape) and not resize else 1
        first = max(side - count * size, 0) // 2
        return range(first, first + count * size, size)

    boxes = [np.s_[y : y + size, x : x + size] for y in starts(gaps.shape[0]) for x in starts(gaps.shape[1])]
    usable = [box for box in boxes if 1 - gaps[box].mean() >= LEAST_MEASURED]
    if most is not None and most < len(usable):
        usable = [usable[int((index + 0.5) * len(usable) / most)] for index in range(most)]
    return [
        _crop(f"@{box[0].start},{box[1].start}" if len(boxes) > 1 else "", values[box], gaps[box]) for box in usable
    ]
