"""The two methods: the estimate alone, and with the log's grain."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

import inpaintkit
from inpaintkit.interfaces import Fill, Method, Task
from inpaintkit_plugins.blas import one_blas_thread
from inpaintkit_plugins.borehole.sinusoids import find_planes
from inpaintkit_plugins.borehole.strata.calibration import calibrate
from inpaintkit_plugins.borehole.strata.grain import grain
from inpaintkit_plugins.borehole.strata.log import Log
from inpaintkit_plugins.borehole.strata.stretch import Stretch
from inpaintkit_plugins.borehole.strata.survey import reaches, straight_lines

BLOCK_VALUES = 750_000
MARGIN = 160
"""The rows above and below a block that its paths may read."""
MOST_THREADS = 3
"""Each holds a block, of about 200 MB."""
THIN = 4
TALL = 64
"""A gap of this many rows is a pad gap however wide it is."""


class StrataSmooth(Method):
    window = None

    def fill(self, task: Task) -> Fill:
        known = _across_thin_rows(task)
        gaps = task.hole & _between_pads(known)
        error = np.zeros(gaps.shape, np.float32)
        if gaps.any():
            with one_blas_thread():
                log = Log(task.image, known, "x" in task.wrap)
                self._finish(log, task, gaps, error, _estimate(log, gaps, error))
        others = task.hole & ~gaps
        if others.any():
            _fill_others(task, others, task.known | gaps, error, task.seed if self.varies else 0)
        return Fill(task.image, error)

    def _finish(self, log: Log, task: Task, gaps: np.ndarray, error: np.ndarray, saved: float) -> None:
        """`saved` is the squared error that the estimate saves over straight lines."""


class Strata(StrataSmooth):
    varies = True

    def _finish(self, log: Log, task: Task, gaps: np.ndarray, error: np.ndarray, saved: float) -> None:
        for rows, own in _blocks(log, gaps, margin=64):
            values, hole, source, expected = (
                a[rows].swapaxes(0, 1).copy() for a in (log.image, gaps, task.source, error)
            )
            if source.any():
                _smooth_over(values, ~(gaps[rows] | log.known[rows]).T, log.wraps)
                values[hole] += grain(values, hole, source, expected, log.wraps, 0.4 * saved, task.seed)
                grained = values.swapaxes(0, 1)[own.start - rows.start : own.stop - rows.start]
                log.image[own][gaps[own]] = grained[gaps[own]].clip(log.lowest, log.highest)


def _smooth_over(values: np.ndarray, hidden: np.ndarray, wraps: bool) -> None:
    """A hidden cell holds 0, and the edge that this makes would pass for grain."""
    if hidden.any():
        values[hidden] = straight_lines(values, reaches(~hidden, wraps))[hidden]


def _across_thin_rows(task: Task) -> np.ndarray:
    """A few rows with nothing known, such as a grid line, do not end a gap: they stand in for their neighbours."""
    known, measured = task.known, task.known.any(axis=1)
    empty, others = np.flatnonzero(~measured), np.flatnonzero(measured)
    after = np.searchsorted(others, empty)
    above, below = others[(after - 1).clip(min=0)], others[after.clip(max=len(others) - 1)]
    thin = (above < below) & (below - above <= THIN + 1)
    if thin.any():
        nearest, known = np.where(empty - above < below - empty, above, below)[thin], known.copy()
        known[empty[thin]], task.image[empty[thin]] = known[nearest], task.image[nearest]
    return known


def _between_pads(known: np.ndarray) -> np.ndarray:
    """The unknown cells that run down the log in strips, with measurements beside them."""
    unknown = ~known & known.any(axis=1, keepdims=True)
    _, parts, stats, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(unknown).view(np.uint8))
    tall = stats[:, cv2.CC_STAT_HEIGHT]
    wide = stats[:, cv2.CC_STAT_AREA] / np.maximum(tall, 1)
    return (
        unknown
        & (tall >= np.minimum(np.maximum(1.5 * wide, 8), min(TALL, int(known.any(axis=1).sum()))))[parts.view(np.int32)]
    )


def _estimate(log: Log, gaps: np.ndarray, error: np.ndarray) -> float:
    """Write the estimate into the log's image, and return the squared error that it saves over straight lines."""
    period = log.period()
    calibration = calibrate(log, gaps, period)
    wanted = np.flatnonzero(gaps.any(axis=1))
    first, last = max(0, wanted[0] - 2 * MARGIN), wanted[-1] + 2 * MARGIN
    planes = find_planes(log.grey(slice(first, last)), log.known[first:last].T, period)

    def estimate_block(block: tuple[slice, slice]) -> None:
        rows, own = block
        columns, depths = np.nonzero(gaps[own].T)
        depths += own.start - rows.start
        estimate = Stretch(*log.rows(rows), log.wraps, planes, rows.start - first).estimate(columns, depths)
        log.image[rows][depths, columns] = log.restored(calibration.values(estimate)).clip(log.lowest, log.highest)
        error[rows][depths, columns] = calibration.error(estimate) * log.unit

    # A block reads only known cells, so the order makes no difference.
    with ThreadPoolExecutor(max(1, min(MOST_THREADS, cv2.getNumThreads()))) as pool:
        list(pool.map(estimate_block, _blocks(log, gaps, MARGIN)))
    return calibration.saved * log.unit**2


def _blocks(log: Log, gaps: np.ndarray, margin: int) -> Iterator[tuple[slice, slice]]:
    """The rows of each block that has gaps, with its margins and without."""
    length = 4 * int(np.clip(BLOCK_VALUES // log.image[0].size // 4, 128, 2048))
    for top in range(0, log.height, length):
        if gaps[top : top + length].any():
            yield slice(max(0, top - margin), top + length + margin), slice(top, top + length)


def _fill_others(task: Task, others: np.ndarray, known: np.ndarray, error: np.ndarray, seed: int) -> None:
    filled, error_of_others = inpaintkit.inpaint(
        task.image,
        others,
        model="quilt",
        domain="picture",
        wrap=task.wrap,
        ignore=~(known | others),
        source=task.source,
        seed=seed,
        return_uncertainty=True,
    )
    task.image[others], error[others] = filled[others], error_of_others[others]
