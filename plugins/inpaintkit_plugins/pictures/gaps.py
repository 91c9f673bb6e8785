"""Which pixels of a picture hold no data."""

import cv2
import numpy as np

from inpaintkit_plugins.pictures.stored import UnsuitableError

LOG_NULLS = (-999.25, -9999.0)


def missing(values: np.ndarray, declared: float | None, nodata: float | tuple[float, ...] | None) -> np.ndarray | None:
    bands = np.atleast_3d(values)
    nulls = [value for value in (declared, nodata) if isinstance(value, int | float)]
    found = []
    if values.dtype.kind == "f":
        nulls += LOG_NULLS
        found.append(~np.isfinite(bands).all(axis=2))
    with np.errstate(over="ignore"):
        found += [(bands == null).all(axis=2) for null in nulls]
    if isinstance(nodata, tuple):
        found.append(_painted(bands, nodata))
    gaps = np.logical_or.reduce(found)
    return gaps if gaps.any() else None


def _painted(bands: np.ndarray, colour: tuple[float, ...]) -> np.ndarray:
    """Gaps that a plot shows in one flat colour."""
    if bands.shape[2] < len(colour):
        raise UnsuitableError("is grey. Give --nodata as one value")
    exact = (bands[..., : len(colour)] == colour).all(axis=2).astype(np.uint8)
    square = np.ones((3, 3), np.uint8)
    return cv2.dilate(cv2.morphologyEx(exact, cv2.MORPH_OPEN, square), square).astype(bool)
