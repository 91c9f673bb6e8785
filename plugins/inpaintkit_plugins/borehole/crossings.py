"""Whether a fill carries each fracture through the gaps that it crosses."""

from collections.abc import Iterable

import numpy as np

SHORTEST = 6
"""A crossing of fewer columns is not counted."""


def bridged(contrasts: np.ndarray) -> np.ndarray:
    """Of `kept_contrast`'s crossings, those of which every third keeps half."""
    return (contrasts > 0.5).all(axis=1)


def kept_contrast(
    fill: np.ndarray, truth: np.ndarray, rock: np.ndarray, hole: np.ndarray, traces: Iterable[np.ndarray]
) -> np.ndarray:
    """[crossing, third]: the share of a fracture's contrast against `rock` that the fill has.

    A trace gives a fracture's row in each column. A crossing counts only if it has a measured cell at both ends.
    """
    height, width = hole.shape
    found = []
    for trace in traces:
        rows = np.rint(trace).astype(int)
        inside, cells = (rows >= 0) & (rows < height), (rows.clip(0, height - 1), np.arange(width))
        measured, kept, whole = inside & ~hole[cells], (fill - rock)[cells], (truth - rock)[cells]
        ends = np.flatnonzero(measured)
        for left, right in zip(ends, np.r_[ends[1:], ends[:1] + width], strict=True):
            crossing = np.arange(left + 1, right) % width
            if len(crossing) >= SHORTEST and inside[crossing].all():
                thirds = np.array_split(crossing, 3)
                found.append([kept[part].sum() / (whole[part].sum() or np.inf) for part in thirds])
    return np.reshape(found, (-1, 3))
