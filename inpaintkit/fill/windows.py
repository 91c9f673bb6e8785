"""Cut a picture into windows around its holes, so that the work follows the hole and not the picture.

Windows are filled in order, and each sees what the earlier ones filled as known pixels. A method continues known
pixels, so the joins have no seam and need no blending. The same order closes the seam of a picture that wraps.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from inpaintkit.interfaces import Method, Needs, Wrap

CELL = 16  # cutting looks at cells of this many pixels a side
LEAST_VIEW = 256  # even a speck is shown this much of the picture, to find its pattern in
CALL_COST = 160**2  # what one more window costs, in pixels
WORTH_SPLITTING = 0.75  # a hole is cut only if its parts cost less than this share of the whole

Box = tuple[range, ...]


@dataclass(frozen=True)
class Window:
    core: Box
    """The rows and columns whose hole this window fills."""
    view: Box
    """What the method sees. Along an axis that wraps, it may run past the picture's edges."""

    def cut(self, array: np.ndarray) -> np.ndarray:
        inside = [span.start >= 0 and span.stop <= side for span, side in zip(self.view, array.shape, strict=False)]
        array = array[
            tuple(part if fits else slice(None) for part, fits in zip(_slices(self.view), inside, strict=True))
        ]
        for axis, span in enumerate(self.view):
            if not inside[axis]:
                array = array.take(np.arange(span.start, span.stop), axis, mode="wrap")
        return array

    @property
    def in_picture(self) -> tuple[slice, ...]:
        return _slices(self.core)

    @property
    def in_view(self) -> tuple[slice, ...]:
        return tuple(slice(c.start - v.start, c.stop - v.start) for c, v in zip(self.core, self.view, strict=True))


def cut_windows(hole: np.ndarray, unknown: np.ndarray, needs: Needs, wrap: Wrap) -> list[Window]:
    """Windows whose cores cover `hole` once. `unknown` is the hole and every other pixel that may not be seen."""
    if limit := needs.size or needs.window:
        return _Cutter(hole, unknown, needs, limit, wrap).windows()
    whole = tuple(map(range, hole.shape))
    return [Window(whole, whole)] if hole.any() else []


def turn_off_seams(hole: np.ndarray, wrap: Wrap) -> tuple[int, ...]:
    """How far to roll each axis so that a line with no hole lies at its seam; 0 if one does, or there is none."""
    free = (~np.asarray(hole.any(1 - axis)) if name in wrap else np.ones(1, bool) for axis, name in enumerate("yx"))
    return tuple(0 if lines[0] or lines[-1] else -int(lines.argmax()) for lines in free)


def centred(core: range, length: int, side: int, wraps: bool) -> range:
    """A span of `length` around `core`. At an edge it slides inwards, to see as much as anywhere else."""
    start = core.start - (length - len(core)) // 2
    if not wraps:
        length = min(length, side)
        start = min(max(start, 0), side - length)
    return range(start, start + length)


def _slices(box: Box) -> tuple[slice, ...]:
    return tuple(slice(span.start, span.stop) for span in box)


def _reduce_cells(mask: np.ndarray, cell: list[int], how: np.ufunc) -> np.ndarray:
    for side in cell:
        whole = len(mask) // side * side
        parts = [how.reduce(mask[:whole].reshape(-1, side, mask.shape[1]), axis=1)]
        if whole < len(mask):
            parts.append(how.reduce(mask[whole:], axis=0, keepdims=True))
        mask = np.ascontiguousarray(np.concatenate(parts).T)
    return mask


class _Cutter:
    """Halves the holes' bounding box until each part fits the method and no further cut pays. Boxes are in cells."""

    def __init__(self, hole: np.ndarray, unknown: np.ndarray, needs: Needs, limit: int, wrap: Wrap) -> None:
        self.needs, self.limit, self.shape, self.wraps = needs, limit, hole.shape, ("y" in wrap, "x" in wrap)
        self.cell = [max(1, min(CELL, side // 4, self.limit // 8)) for side in hole.shape]
        self.cells = _reduce_cells(hole, self.cell, np.logical_or)
        solid = _reduce_cells(unknown, self.cell, np.logical_and)
        self.depth = cv2.distanceTransform(solid.view(np.uint8), cv2.DIST_C, 3) * self.cells
        self.crosses_seam = [
            self.wraps[axis] and hole.take(0, axis).any() and hole.take(-1, axis).any() for axis in (0, 1)
        ]

    def windows(self) -> list[Window]:
        boxes = [box for region in product(*map(self._regions, (0, 1))) for box in self._split(region)]
        # From the rim inwards, so that a window deep in a large hole finds something to continue.
        boxes.sort(key=lambda box: self.depth[_slices(box)][self.cells[_slices(box)]].min())
        return [self._window(box) for box in boxes]

    def _regions(self, axis: int) -> Iterator[range]:
        """A strip beside the seam is left for last, when it can join what lies on both sides."""
        count = self.cells.shape[axis]
        if not self.crosses_seam[axis]:
            yield range(count)
            return
        strip = 1 + (count >= 16)
        yield from (range(strip, count), range(strip))

    def _split(self, box: Box) -> list[Box]:
        cells = self.cells[_slices(box)]
        counts = [np.count_nonzero(cells, axis=1), np.count_nonzero(cells, axis=0)]
        if not counts[0].any():
            return []
        ends = [np.flatnonzero(count)[[0, -1]] for count in counts]
        rows, columns = (span[first : last + 1] for span, (first, last) in zip(box, ends, strict=True))
        window = self._window((rows, columns))
        too_long = [len(span) > self.limit for span in window.view]
        sides = [len(span) for span in window.core]
        axis = max((0, 1), key=lambda axis: (too_long[axis], sides[axis]))
        span = (rows, columns)[axis]
        small = max(map(len, window.view)) <= LEAST_VIEW
        dense = counts[0].sum() > 0.4 * len(rows) * len(columns)  # the parts' margins would cover what a cut saves
        if len(span) == 1 or (not any(too_long) and (small or dense)):
            return [(rows, columns)]

        # Cut where the least hole is, as near to the middle as that allows.
        lines = np.arange(max(1, len(span) // 4), len(span) - len(span) // 4)
        at = lines[np.argmin(counts[axis][ends[axis][0] + lines] + abs(lines / len(span) - 0.5))]
        halves = [(half, columns) if axis == 0 else (rows, half) for half in (span[:at], span[at:])]
        parts = self._split(halves[0]) + self._split(halves[1])
        if any(too_long) or sum(self._cost(self._window(p)) for p in parts) < WORTH_SPLITTING * self._cost(window):
            return parts
        return [(rows, columns)]

    def _cost(self, window: Window) -> int:
        return CALL_COST + len(window.view[0]) * len(window.view[1])

    def _window(self, box: Box) -> Window:
        thickness = CELL * int(np.clip(2 * float(self.depth[_slices(box)].max()) - 1, 0, self.limit))
        rows, columns = (
            range(span.start * cell, min(span.stop * cell, side))
            for span, cell, side in zip(box, self.cell, self.shape, strict=True)
        )
        return Window((rows, columns), (self._view(0, rows, thickness), self._view(1, columns, thickness)))

    def _view(self, axis: int, core: range, thickness: int) -> range:
        side = self.shape[axis]
        # To copy a horizon across a hole in one piece, a method must see more than the hole's width of it.
        reach = 3 / 2 if isinstance(self.needs, Method) and self.needs.copies else 2 / 3
        margin = min(self.needs.context + int(reach * thickness), self.limit // 4)
        if self.wraps[axis]:  # once round is all there is to see, but each end must see across the seam
            margin = min(margin, max((side - len(core)) // 2, thickness + self.cell[axis]))
        least = 0 if self.crosses_seam[axis] else min(LEAST_VIEW, side, self.limit)
        length = max(len(core) + 2 * margin, self.needs.size or least)
        return centred(core, length, side, self.wraps[axis])
