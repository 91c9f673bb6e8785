"""Find how often a picture repeats along an axis, as the courses of a wall do."""

import cv2
import numpy as np

from inpaintkit.interfaces import colours

LONGEST = 1024  # it is looked at no larger than this
LEAST_PERIOD = 6
PROMINENCE = 0.3
"""A period's correlation stands this far above that of the lags just before it."""
AS_GOOD = 0.8
"""The shortest lag with this share of the best prominence is the period. A bond's is two courses, not one."""


def period(values: np.ndarray, known: np.ndarray, axis: int) -> float | None:
    """In pixels, or None if the picture does not repeat."""
    grey: np.ndarray = colours(values).astype(np.float32).mean(2)
    grey[~known] = grey[known].mean()
    grey = np.ascontiguousarray(np.moveaxis(grey, axis, 0))
    shrink = max(1, len(grey) / LONGEST)
    grey = cv2.resize(grey, (min(grey.shape[1], LONGEST), round(len(grey) / shrink)), interpolation=cv2.INTER_AREA)
    correlation = _correlation(grey)[: len(grey) * 2 // 3]
    lags = np.arange(LEAST_PERIOD, len(correlation) - 1)
    peaks = lags[(correlation[lags] > correlation[lags - 1]) & (correlation[lags] >= correlation[lags + 1])]
    heights = np.array([correlation[lag] - max(correlation[lag // 2 : lag].min(), 0) for lag in peaks])
    if not len(peaks) or heights.max() < PROMINENCE:
        return None
    found = float(peaks[np.argmax(heights >= AS_GOOD * heights.max())])
    # Its multiples give it to a fraction of a pixel.
    for multiple in range(2, int(len(correlation) / found) + 1):
        near = np.flatnonzero(np.abs(peaks - multiple * found) < 0.1 * found + 1)
        if len(near) and heights[near].max() > heights.max() / 2:
            found = peaks[near[heights[near].argmax()]] / multiple
    return found * shrink


def _correlation(grey: np.ndarray) -> np.ndarray:
    """Of the picture's edges with themselves, for each shift down the rows. Edges leave out lighting and blotches."""
    edges = cv2.GaussianBlur(grey, (0, 0), 1 + len(grey) / 400) - cv2.GaussianBlur(grey, (0, 0), 3 + len(grey) / 80)
    spectra = np.fft.rfft(edges, 2 * len(edges), axis=0)
    products = np.fft.irfft((spectra * spectra.conj()).real.sum(1))[: len(edges)]
    energy = np.square(edges).sum(1)
    above, below = np.cumsum(energy)[::-1], np.cumsum(energy[::-1])[::-1]
    return products / (np.sqrt(above * below) + 1e-12)
