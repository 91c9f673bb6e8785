"""How unlike itself a picture is under each shift.

It changes little along a horizon, a grain or a course of bricks, so sources are best taken from there (He and Sun,
"Statistics of Patch Offsets for Image Completion", 2012).
"""

import cv2
import numpy as np

from inpaintkit_plugins.patches.layout.pyramid import Pyramid
from inpaintkit_plugins.patches.planes import correlated, fast_size, inverse, spectrum

CELLS = 160**2  # the picture is looked at no larger than this
LEAST_OVERLAP, MOST_SHIFTS = 0.2, 256
LEAST, MOST = 0.1, 2.0

Repeat = tuple[int, int, float]
"""A shift down and across, and the change under it."""


class Changes:
    def __init__(self, pyramid: Pyramid) -> None:
        level = pyramid.levels[0].halved() if len(pyramid.levels) == 1 else pyramid.levels[1]
        while level.known.size > CELLS:
            level = level.halved()
        size, known = fast_size(*(2 * side for side in level.known.shape)), (level.known > 0.9).astype(np.float32)
        errors, pairs = _self_differences(level.features, known, size)
        # A shift that leaves few pairs tells little, and counts as usual.
        usual, doubt = errors.sum() / (pairs.sum() + 1e-6) + 1e-6, 0.05 * pairs[0, 0] + 1
        self.scale = level.scale
        self.table = np.fft.fftshift(np.clip((errors / usual + doubt) / (np.maximum(pairs, 0) + doubt), LEAST, MOST))

    def under(self, down: np.ndarray, across: np.ndarray, scale: int) -> np.ndarray:
        """For shifts at `scale`, which broadcast together: 1 where the picture changes by the usual amount."""
        return self.table.take(self._index(down, scale, 0) * self.table.shape[1] + self._index(across, scale, 1))

    def under_all(self, down: np.ndarray, across: np.ndarray, scale: int) -> np.ndarray:
        """For every pair of these shifts, as rows and columns."""
        return self.table.take(self._index(down, scale, 0), 0).take(self._index(across, scale, 1), 1)

    def nearby(self) -> float:
        """The change under shifts of about a fifteenth of the picture: near 1 in a texture, and less in a scene."""
        turns = np.arange(16) * np.pi / 8
        length = sum(self.table.shape) / 60
        return float(self.under(length * np.sin(turns), length * np.cos(turns), self.scale).mean())

    def least(self, count: int, scale: int) -> list[Repeat]:
        """The shifts at `scale` under which the picture best repeats."""
        rows, columns = np.nonzero(self.table == cv2.erode(self.table, np.ones((5, 5), np.uint8)))
        shifts = np.array([rows, columns]) - np.array(self.table.shape)[:, None] // 2
        changes, lengths = self.table[rows, columns], np.hypot(*shifts)
        best = np.argsort(changes * (1 + lengths / 100), kind="stable")
        best = best[(lengths[best] > 3) & (changes[best] < 1)][:count]
        return list(zip(*(shifts[:, best] * self.scale // scale).tolist(), changes[best].tolist(), strict=True))

    def _index(self, shifts: np.ndarray, scale: int, axis: int) -> np.ndarray:
        side = self.table.shape[axis]
        index = (shifts * np.float32(scale / self.scale) + (side // 2 + 0.5)).astype(np.int32)
        return np.minimum(np.maximum(index, 0), side - 1)


def repeats(plane: np.ndarray, known: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """The (2, n) shifts, shortest first, that change `plane` by under this share of what a shift of one pixel does.

    Also the change under each, from 0 to 1 at that limit.
    """
    size, weight = fast_size(*(2 * side for side in plane.shape)), known.astype(np.float32)
    centred = (plane - plane[known].mean()) * weight
    errors, pairs = _self_differences(centred[None], weight, size)
    errors /= np.maximum(pairs, 1)
    errors[0, 0] = limit = max(tolerance * max(errors[0, 1], errors[1, 0]), 0)
    # Blank paper matches blank paper under any shift, so the overlap must hold its share of the pattern too.
    pattern = inverse(correlated(spectrum(np.square(centred), size), spectrum(weight, size)))
    overlaps = (pairs > LEAST_OVERLAP * pairs[0, 0]) & (pattern > LEAST_OVERLAP * pattern[0, 0])
    found = (np.argwhere((errors < limit) & overlaps) + np.array(size) // 2) % size - np.array(size) // 2
    shifts = found[np.argsort(np.hypot(*found.T), kind="stable")[:: len(found) // MOST_SHIFTS + 1]].T
    return shifts, errors[*shifts].clip(0) / (limit + 1e-12)


def _self_differences(planes: np.ndarray, known: np.ndarray, size: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """For each circular shift: the summed squared difference of the pairs of `known` pixels, and their number."""
    planes, weight = planes * known, spectrum(known, size)
    squares = spectrum(np.square(planes).sum(0), size)
    products = sum(correlated(packed, packed) for packed in (spectrum(plane, size) for plane in planes))
    errors = inverse(correlated(squares, weight) + correlated(weight, squares) - 2 * products)
    return errors, inverse(correlated(weight, weight))
