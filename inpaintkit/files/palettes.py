"""Put a filled picture back onto its palette."""

import numpy as np


def reindexed(indices: np.ndarray, palette: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """A copy of `indices` in which each pixel whose colour changed has the nearest entry of `palette`."""
    indices = indices.astype(np.promote_types(indices.dtype, np.uint8))
    changed = (palette[indices] != filled).any(axis=2)
    colours, entries = filled[changed], palette.astype(np.float32)
    batches = np.array_split(colours, len(colours) * len(palette) // 2**22 + 1)
    indices[changed] = np.concatenate([((entries**2).sum(1) - 2 * (batch @ entries.T)).argmin(1) for batch in batches])
    return indices
