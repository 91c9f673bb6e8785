"""Give a smooth fill the grain of the pads beside it. Arrays are indexed [column, row], and then by channel."""

import cv2
import numpy as np

from inpaintkit_plugins.borehole.filters import blurred, local_mean

MATCH = 0.9
"""The fine detail that is aimed at, as a share of the pads'. More would cost accuracy that the eye does not repay."""
SHARPEN = 0.5
"""The most that the estimate's own faint detail is raised by. That costs less accuracy than borrowed grain does."""
BOLDEST = 0.7
"""The most borrowed grain, as a share of the expected error."""


def grain(
    values: np.ndarray, hole: np.ndarray, source: np.ndarray, error: np.ndarray, wraps: bool, spare: float, seed: int
) -> np.ndarray:
    """What to add to the filled `values` in the hole, as [cell, channel].

    The finest grain is matched to the pads. Coarser mottling is added only while its variance fits in `spare`.
    """
    width, grey = len(hole), values.mean(axis=2)
    loose = values - _along_beds(values, grey, wraps)
    # A vug or a fracture must not be copied: its surroundings give no grain, and lesser marks are toned down.
    size = blurred(np.abs(loose).mean(axis=2), 1, 1, wraps) + 1e-9
    usual = np.exp(local_mean(np.log(size), source, width / 8, 24, wraps))
    plain = source & (blurred(size, 2.5, 2.5, wraps) < 1.8 * usual)
    loose *= (np.minimum(1, 2 * usual / size) ** 2)[..., None]
    copied = np.zeros_like(loose)
    copied[hole] = loose[_donors(hole, plain, wraps, seed)]
    # Where the estimate is sure, as at a rim, there is less left to add.
    copied *= (error / (local_mean(error, hole, width / 16, 8, wraps) + 1e-9)).clip(0.3, 1.2)[..., None]
    coarse = blurred(copied, 1.2, 1.2, wraps)
    fine = (copied - coarse) * hole[..., None]

    def detail(plane: np.ndarray) -> np.ndarray:
        return plane - blurred(plane, 1, 1, wraps)

    def typical(plane: np.ndarray, cells: np.ndarray) -> np.ndarray:
        return local_mean(np.abs(plane), cells, width / 8, 8, wraps) ** 2

    had, offered = detail(grey), detail(fine.mean(axis=2))
    most = 5 * np.abs(local_mean(np.abs(had), source, width / 8, 40, wraps))
    had = had.clip(-most, most)
    wanted, start = MATCH**2 * typical(had, source), typical(had, hole) + 1e-14
    faint = np.minimum(1, 1.5 * np.sqrt(wanted) / (blurred(np.abs(had), 1, 1, wraps) + 1e-9)) ** 2
    sharper = detail(values) * (faint * hole * (np.sqrt(wanted / start) - 1).clip(0, SHARPEN))[..., None]
    had += detail(sharper.mean(axis=2))
    start = typical(had, hole)
    lacking = np.maximum(wanted - start, 0)
    gain = np.sqrt(lacking / (np.abs(typical(offered, hole)) + 1e-14)).clip(max=2)
    gain *= np.sqrt(lacking / np.maximum(typical(had + gain * offered, hole) - start, 1e-14)).clip(0.6, 1.2)
    # What the estimate lacks cannot be more than its error.
    gain = np.minimum(gain, BOLDEST * np.sqrt(typical(error, hole) / (typical(fine.mean(axis=2), hole) + 1e-14)))
    fine, coarse = (gain[hole][:, None] * part[hole] for part in (fine, coarse))
    cost = [float(np.mean(((fine + share * coarse) ** 2).sum(axis=1))) for share in (0, 1)]
    return sharper[hole] + fine + np.float32(np.clip((spare - cost[0]) / (cost[1] - cost[0] + 1e-14), 0, 1)) * coarse


def _along_beds(values: np.ndarray, grey: np.ndarray, wraps: bool) -> np.ndarray:
    """The mean of each cell's neighbours along the local slope, from the structure tensor."""
    width, height = grey.shape
    down, across = (cv2.Sobel(blurred(grey, 1, 1, wraps), -1, *axis) for axis in ((1, 0), (0, 1)))
    slope = (-blurred(down * across, 6, 6, wraps) / (blurred(down * down, 6, 6, wraps) + 1e-12)).clip(-3, 3)
    columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in grey.shape), indexing="ij")
    total = values.copy()
    steps = np.array([-6, -4, -2, 2, 4, 6]) * max(1, width // 360)
    for step in steps.tolist():
        there = (columns[:, :1] + step) % width if wraps else (columns[:, :1] + step).clip(0, width - 1)
        places = (rows + step * slope).clip(0, height - 1), np.repeat(there, height, 1)
        for channel in range(values.shape[2]):
            total[..., channel] += cv2.remap(values[..., channel], *places, cv2.INTER_LINEAR)
    return total / (1 + len(steps))


def _donors(hole: np.ndarray, source: np.ndarray, wraps: bool, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """For each cell of the hole, the first source among a seeded list of ever longer shifts; failing all, itself."""
    (width, height), rng = hole.shape, np.random.default_rng(seed)
    columns, rows = np.nonzero(hole)
    waiting = np.arange(len(rows))
    for reach in np.linspace(0.06, 0.5, 40):
        x = columns[waiting] + rng.choice([-1, 1]) * max(1, round(width * reach * rng.uniform(0.7, 1.3)))
        y = np.abs(rows[waiting] + rng.choice([-1, 1]) * rng.integers(4, 20))
        y = np.abs(height - 1 - np.abs(height - 1 - y)).clip(max=height - 1)
        found = source[x % width, y] & (wraps | ((x >= 0) & (x < width)))
        columns[waiting[found]], rows[waiting[found]] = x[found] % width, y[found]
        waiting = waiting[~found]
    return columns, rows
