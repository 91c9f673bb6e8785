"""The channels of a height x width [x channels] array."""

import numpy as np


def colours(values: np.ndarray) -> np.ndarray:
    """What an eye would be shown: a view of the first three channels, or of the grey one. Alpha is left out."""
    channels = np.atleast_3d(values)
    return channels[..., : 3 if channels.shape[2] >= 3 else 1]


def rgb(values: np.ndarray) -> np.ndarray:
    """A copy of `colours` that always has three channels."""
    shown = colours(values)
    return shown.repeat(3 // shown.shape[2], 2)


def display_range(measured: np.ndarray, percent: float) -> tuple[float, float]:
    """Values for black and white that leave `percent` of the finite ones beyond each."""
    measured = measured[np.isfinite(measured)].astype(float)
    low, high = np.percentile(measured, [percent, 100 - percent]) if measured.size else (1, 1)
    return low, high if high > low else low + 1
