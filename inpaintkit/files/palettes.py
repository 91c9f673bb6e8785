"""Put a filled picture back onto its palette."""

import numpy as np


def reindexed(indices: np.ndarray, palette: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """A copy of `indices` in which each pixel whose colour changed has the nearest entry that the others use.

    So a map of classes gains no class that is not on it.
    """
    from scipy.spatial import KDTree

    indices = indices.astype(np.promote_types(indices.dtype, np.uint8))
    changed = (palette[indices] != filled).any(axis=2)
    used = np.arange(len(palette)) if changed.all() else np.flatnonzero(np.bincount(indices[~changed]))
    indices[changed] = used[KDTree(palette[used]).query(filled[changed])[1]]
    return indices
