import numpy as np
import pytest

from inpaintkit_plugins.borehole.walls import pad_gaps


@pytest.fixture
def lined():
    """A noisy wall with dark sinusoids, each given as (row, amplitude, azimuth of its deepest point), and its gaps."""

    def make(*lines, shape=(160, 120), share=0.3, drift=0.0):
        rows, turn = np.arange(shape[0])[:, None], 2 * np.pi * np.arange(shape[1]) / shape[1]
        values = 50 + np.random.default_rng(0).normal(0, 1, shape)
        for row, amplitude, azimuth in lines:
            trace = row + amplitude * np.cos(turn - np.radians(azimuth))
            values -= 25 * np.exp(-0.5 * ((rows - trace) / (1.2 * np.hypot(1, np.gradient(trace)))) ** 2)
        return np.float32(values), pad_gaps(shape, 4, share, 5, drift)

    return make
