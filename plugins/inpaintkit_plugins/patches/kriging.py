"""Predict unknown pixels from a picture's own autocorrelation, so that streaks, bands and checks carry on.

This is simple kriging, solved by conjugate gradients as in Galerne and Leclaire, "Texture Inpainting Using Efficient
Gaussian Conditional Simulation" (2017).
"""

import cv2
import numpy as np

from inpaintkit_plugins.patches.planes import inverse


def lags(size: tuple[int, ...]) -> np.ndarray:
    """The length of each lag in a circular correlation."""
    down, across = (np.minimum(steps := np.arange(side, dtype=np.float32), side - steps) for side in size)
    return np.sqrt(np.square(down)[:, None] + np.square(across))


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
        free, prediction = np.ones_like(self.whitening), np.zeros_like(self.whitening)
        free[inside], prediction[inside] = ~given, values * given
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
