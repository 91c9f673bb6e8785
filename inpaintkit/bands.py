"""The bands of a height x width [x channels] array."""

import numpy as np

from inpaintkit.interfaces import Raster


def colours(values: np.ndarray) -> np.ndarray:
    """What an eye would be shown: a view of the first three bands, or of the grey one. Alpha is left out."""
    bands = np.atleast_3d(values)
    return bands[..., : 3 if bands.shape[2] >= 3 else 1]


def rgb(values: np.ndarray) -> np.ndarray:
    """A copy of `colours` that always has three bands."""
    shown = colours(values)
    return shown.repeat(3 // shown.shape[2], 2)


def display_range(measured: np.ndarray, percent: float) -> tuple[float, float]:
    """Values for black and white that leave `percent` of the finite ones beyond each."""
    measured = measured[np.isfinite(measured)].astype(float)
    low, high = np.percentile(measured, [percent, 100 - percent]) if measured.size else (1, 1)
    return low, high if high > low else low + 1


def keep_measured(raster: Raster, filled: np.ndarray) -> None:
    """A pixel that lacks only some bands is filled whole. Put its other bands back: they are measurements."""
    nulls = raster.missing_bands
    if nulls is None and raster.values.ndim == 3 and raster.values.dtype.kind == "f":
        nulls = ~np.isfinite(raster.values)
    if nulls is not None:
        np.copyto(filled, raster.values, where=~nulls & nulls.any(2, keepdims=True))
