"""Cut the pictures that are trained on and scored out of an image of any size and type."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from inpaintkit import registry
from inpaintkit.files import channels
from inpaintkit.fill.pipeline import claimant
from inpaintkit.fill.values import logarithm, not_finite
from inpaintkit.interfaces import Raster, Request

LEAST_MEASURED = 0.25


def part(raster: Raster, rows: slice, columns: slice) -> Raster:
    values = raster.values[rows, columns]
    whole = {
        axis for axis, after, before in zip("yx", values.shape, raster.values.shape, strict=False) if after == before
    }
    return replace(
        raster,
        values=values,
        missing=None if raster.missing is None else raster.missing[rows, columns],
        depths=None if raster.depths is None else raster.depths[rows],
        wrap=raster.wrap if set(raster.wrap) <= whole else "none",
        missing_channels=None,
        path=None,
    )


def missing_in(raster: Raster) -> np.ndarray:
    found = not_finite(raster.values)
    return found if raster.missing is None else found | raster.missing


def is_logarithmic(raster: Raster, domain: str | None) -> bool:
    """Whether a fill of it works on the logarithms of its values."""
    if raster.values.dtype == np.uint8:
        return False
    rules = registry.find("domain", domain or claimant(Request(raster))).create()
    return rules.plan(Request(raster, np.zeros(raster.values.shape[:2], bool))).logarithmic


def eight_bits(raster: Raster, domain: str | None) -> Callable[[np.ndarray], np.ndarray]:
    """How this raster's values are shown and scored: as 8-bit RGB, which is what every outside tool reads."""
    if raster.values.dtype == np.uint8:
        return channels.rgb
    scaled = logarithm if is_logarithmic(raster, domain) else np.asarray
    measured = scaled(channels.colours(raster.values)[~missing_in(raster)])
    # Neither units nor a few spikes set the scale.
    low, high = channels.display_range(measured, percent=0.1)
    white = 65535 if raster.values.dtype == np.uint16 else 1
    if scaled is np.asarray and high - low > white / 4 and ((measured >= 0) & (measured <= white)).all():
        low, high = 0, white  # an ordinary picture

    def convert(values: np.ndarray) -> np.ndarray:
        levels = (np.nan_to_num(scaled(channels.rgb(values)), nan=low).clip(low, high) - low) * (255 / (high - low))
        return np.rint(levels).astype(np.uint8)

    return convert


def shrunk(raster: Raster, size: int) -> Raster:
    """With its short side at most `size`."""
    if (short := min(raster.values.shape[:2])) <= size:
        return raster
    shape = [round(side * size / short) for side in raster.values.shape[1::-1]]
    values, missing = channels.colours(raster.values), missing_in(raster)
    values = cv2.resize(
        values if values.dtype == np.uint8 else values.astype(float), shape, interpolation=cv2.INTER_AREA
    )
    if missing.any():
        missing = cv2.resize(missing.astype(np.float32), shape, interpolation=cv2.INTER_AREA) > 0
    return Raster(values, missing if missing.any() else None, raster.name, raster.unit, raster.wrap)


def squares(raster: Raster, size: int, along: bool, most: int | None) -> dict[str, Raster]:
    """The central square; with `along`, of an image at least twice as long as wide, squares all along it.

    Each has what to add to the image's name.
    """
    missing = missing_in(raster)

    def starts(side: int) -> range:
        count = max(side // size, 1) if along and side >= 2 * min(missing.shape) else 1
        first = max(side - count * size, 0) // 2
        return range(first, first + count * size, size)

    boxes = [np.s_[y : y + size, x : x + size] for y in starts(missing.shape[0]) for x in starts(missing.shape[1])]
    usable = [box for box in boxes if 1 - missing[box].mean() >= LEAST_MEASURED]
    if most is not None and most < len(usable):
        usable = [usable[int((index + 0.5) * len(usable) / most)] for index in range(most)]
    return {f"@{box[0].start},{box[1].start}" if len(boxes) > 1 else "": part(raster, *box) for box in usable}
