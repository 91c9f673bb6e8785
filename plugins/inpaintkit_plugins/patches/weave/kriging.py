"""Predict unknown pixels from a picture's own autocorrelation, so that streaks, bands and checks carry on.

This is simple kriging, solved by conjugate gradients as in Galerne and Leclaire, "Texture Inpainting Using Efficient
Gaussian Conditional Simulation" (2017).
"""

import cv2
import numpy as np

from inpaintkit_plugins.patches.layout.pyramid import COLOURS, Pyramid
from inpaintkit_plugins.patches.planes import correlated, fast_size, inverse, lags, spectrum

KRIGED_CELLS = 96**2
REACH = 24.0  # correlations further than this rest on few pairs, and are faded out
SMOOTHNESS, SMOOTH_REACH = 0.3, 15.0  # a smooth field is mixed in, for lighting that no autocorrelation shows
NOISE, KRIGING_STEPS = 0.03, 20


def follow_kriging(pyramid: Pyramid) -> None:
    """Move the first guess from smooth interpolation to what kriging predicts, at the finest level that is cheap."""
    half, *coarser = pyramid.levels
    for level in coarser:
        if level.known.size <= max(KRIGED_CELLS, half.known.size / 16):
            return pyramid.follow(krige(level.features[:COLOURS], level.masks()[0]), level)
    return None


def krige(planes: np.ndarray, known: np.ndarray) -> np.ndarray:
    """A prediction for every pixel of a stack, from the known ones beside the rest. All share one correlation."""
    size = fast_size(*(side + min(side, 32) for side in known.shape))
    mean = planes[:, known].mean(1)[:, None, None]
    centred = (planes - mean) * known
    products = inverse(np.sum([correlated(part, part) for part in (spectrum(plane, size) for plane in centred)], 0))
    # Each lag is scaled by the energy of just the pairs that it has, so the hole's shape does not show in it.
    squares, weight = spectrum(np.square(centred).sum(0), size), spectrum(known.astype(np.float32), size)
    energy = inverse(correlated(squares, weight) + correlated(weight, squares)) / 2
    lag = lags(size)
    correlation = products / np.maximum(energy, 0.02 * energy[0, 0] + 1e-12) * np.exp(np.square(lag / REACH) / -2)
    kriging = Kriging(correlation + SMOOTHNESS * np.exp(lag / -SMOOTH_REACH), NOISE)

    return np.array([kriging.predict(plane, known, KRIGING_STEPS) for plane in centred]) + mean


class Kriging:
    def __init__(self, correlation: np.ndarray, noise: float) -> None:
        """`correlation` is circular, with even sides, and about 1 at no lag. `noise` is the variance that it lacks."""
        # The spectrum is real. OpenCV packs real and imaginary parts in turn, and both take the same gain.
        power = cv2.dft(correlation)
        power[:, 2:-1:2] = power[:, 1:-1:2]
        power[2:-1:2, 0], power[2:-1:2, -1] = power[1:-1:2, 0], power[1:-1:2, -1]
        power = np.maximum(power, 0) + np.float32(noise)
        # The full power would be the exact preconditioner far from the given pixels, but overshoots beside them.
        self.whitening, self.colouring = 1 / power, np.sqrt(power * np.sqrt(power))

    def predict(self, values: np.ndarray, given: np.ndarray, steps: int) -> np.ndarray:
        """The likeliest plane that equals `values` where the boolean `given` is set."""
        inside = np.s_[: values.shape[0], : values.shape[1]]
        prediction: np.ndarray
        free, prediction = np.ones_like(self.whitening), np.zeros_like(self.whitening)
        free[inside], prediction[inside] = ~given, values * given
        direction: np.ndarray
        slope, direction, last = inverse(cv2.dft(prediction) * self.whitening) * free, np.zeros_like(free), 1.0
        for _ in range(steps):
            coloured = inverse(cv2.dft(slope) * self.colouring) * free
            if (progress := float(np.vdot(slope, coloured))) < 1e-12:
                break
            direction = cv2.scaleAdd(direction, progress / last, coloured)
            change = inverse(cv2.dft(direction) * self.whitening) * free
            stride, last = -progress / float(np.vdot(direction, change)), progress
            prediction, slope = cv2.scaleAdd(direction, stride, prediction), cv2.scaleAdd(change, stride, slope)
        return prediction[inside]
