"""Put a filled picture back onto its palette."""

import numpy as np


def reindexed(indices: np.ndarray, palette: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """A copy of `indices` in which each pixel whose colour changed has the nearest entry that the others use.

    So a map of classes gains no class that is not on it. If `filled` has another size, every pixel has changed.
    """
    from scipy.spatial import KDTree

    indices = seen = indices.astype(np.promote_types(indices.dtype, np.uint8))
    if indices.shape != filled.shape[:2]:
        indices, changed = np.empty(filled.shape[:2], indices.dtype), np.ones(filled.shape[:2], bool)
    elif not (changed := (palette[indices] != filled).any(axis=2)).all():
        seen = indices[~changed]
    used = np.flatnonzero(np.bincount(seen.ravel()))
    indices[changed] = used[KDTree(palette[used]).query(filled[changed])[1]]
    return indices
