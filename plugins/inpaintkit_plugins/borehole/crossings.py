"""Whether a fill carries each fracture through the gaps that it crosses."""

from collections.abc import Iterable

import cv2
import numpy as np

from inpaintkit.interfaces import Case, Metric, Score
from inpaintkit_plugins.borehole.picks import find_picks

SHORTEST = 6
"""A crossing of fewer columns is not counted."""


class Crossings(Metric):
    scores = (Score("bridged", "Bridged", "high"),)
    note = "Bridged is the share of the gaps that a fracture is carried through. It needs whole circles of a borehole."

    def measure(self, case: Case) -> np.ndarray:
        truth, fill = (picture.mean(axis=2, dtype=np.float32) for picture in (case.truth, case.fill))
        turn = np.linspace(0, 2 * np.pi, truth.shape[1], endpoint=False)
        traces = [pick.rows(turn) for pick in find_picks(truth, ~case.missing)]
        rock = cv2.medianBlur(truth.astype(np.uint8), 15)
        crossings = bridged(kept_contrast(fill, truth, rock, case.hole, traces))
        return np.array([crossings.mean() if len(crossings) else np.nan])


def bridged(contrasts: np.ndarray) -> np.ndarray:
    """Of `kept_contrast`'s crossings, those of which every third keeps half."""
    return contrasts.min(axis=1) > 0.5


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
