"""Keep a normal map valid: a blend of unit vectors is shorter than one."""

import numpy as np

TOLERANCE = 0.08
"""How far from 1 the length of a stored normal may be, after JPEG and rounding."""
SAMPLE = 48


def keep_unit_length(values: np.ndarray, filled: np.ndarray, hole: np.ndarray) -> None:
    """If the known pixels of `values` are unit vectors, give the filled ones lengths that those have.

    So a picture that only happens to be one comes to no harm. Where `hole` has another size, all of `filled` counts.
    """
    if values.ndim != 3 or values.shape[2] not in (3, 4) or values.dtype.kind not in "uf":
        return
    half = np.iinfo(values.dtype).max / 2 if values.dtype.kind == "u" else 0.5
    same_frame = hole.shape == values.shape[:2] == filled.shape[:2]
    sparse = np.s_[:: 1 + values.shape[0] // SAMPLE, :: 1 + values.shape[1] // SAMPLE]
    known = values[sparse][~hole[sparse]] if same_frame else values[sparse].reshape(-1, values.shape[2])
    lengths = np.linalg.norm(known[:, :3].astype(float) / half - 1, axis=1)
    if len(lengths) < 100 or (np.abs(lengths - 1) < TOLERANCE).mean() < 0.98:
        return
    where = hole if hole.shape == filled.shape[:2] else np.ones(filled.shape[:2], bool)
    vectors = filled[where, :3] / np.float32(half) - 1
    found = np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors *= found.clip(*np.nanpercentile(lengths, [1, 99])) / np.maximum(found, 1e-6)
    levels = (vectors.clip(-1, 1) + 1) * half
    filled[where, :3] = levels if values.dtype.kind == "f" else np.rint(levels)
