"""Tell measurements from class codes, which can be copied but have no values in between."""

import numpy as np

FEW, MANY = 4, 256
SAMPLE = 4096


def measured_channels(image: np.ndarray, known: np.ndarray) -> np.ndarray:
    """For each channel, False if it has very few values, or flat areas between which it jumps past other values."""
    places = np.flatnonzero(known[:, :-1] & known[:, 1:])
    rows, columns = np.divmod(places[:: len(places) // SAMPLE | 1], max(known.shape[1] - 1, 1))
    measured = np.ones(image.shape[2], bool)
    for channel, pairs in enumerate(np.transpose([image[rows, columns], image[rows, columns + 1]], (2, 0, 1))):
        if np.count_nonzero(pairs[0] == pairs[1]) > len(rows) / 2:
            values, ranks = np.unique(pairs.ravel(), return_inverse=True)
            jumps = np.abs(np.subtract(*ranks.reshape(2, -1)))
            leaps = np.count_nonzero(jumps > 1 + len(values) // 16) > 0.4 * np.count_nonzero(jumps)
            measured[channel] = not (len(values) <= FEW or (len(values) <= MANY and leaps and jumps.any()))
    return measured
