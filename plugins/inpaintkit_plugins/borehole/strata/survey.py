"""What is worked out once for a stretch of a log. Arrays are indexed [column, row], and then by channel."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inpaintkit_plugins.borehole.filters import along_depth, blurred, local_mean

LAGS = 32
"""How many rows around a path are compared between the two sides of a gap."""
BANDS = 4
WIDE_TAPS = 6
MAPS = 4 * BANDS + 2
THINNING = 4


class Survey(NamedTuple):
    reach: np.ndarray
    """[side, column, row]: how far left and right the nearest known cell is. 0 on one; the width if there is none."""
    columns: np.ndarray
    """For each position from one width before the log to one after it, its column, or -1 past an open edge."""
    cos: np.ndarray
    sin: np.ndarray
    """Of the angle round the hole, at those positions."""
    omega: float
    """That angle's step from one column to the next."""
    texture: np.ndarray
    """The first channel's detail, with `LAGS // 2` more rows at each end."""
    scale: np.ndarray
    """The usual size of that detail."""
    bands: np.ndarray
    """The log with straight lines across its gaps, in `BANDS` frequencies along depth, the finest first."""


def survey(values: np.ndarray, known: np.ndarray, wraps: bool, period: float) -> Survey:
    width = len(known)
    reach, positions = reaches(known, wraps), np.arange(-width, 2 * width)
    lines = straight_lines(values, reach)
    blurs = [lines, *(along_depth(lines, sigma) for sigma in (1, 3, 9))]
    bands = np.empty((*lines.shape, BANDS), np.float32)
    for band, (finer, coarser) in enumerate(pairwise(blurs)):
        np.subtract(finer, coarser, out=bands[..., band])
    bands[..., -1] = blurs[-1]
    texture = 0.6 * bands[:, :, 0, 0] + bands[:, :, 0, 1] + 0.6 * bands[:, :, 0, 2]
    scale = np.sqrt(np.abs(blurred(texture**2, width / 12, 24, wraps)) + np.float32(0.01))
    columns = positions % width if wraps else np.where((positions >= 0) & (positions < width), positions, -1)
    omega = 2 * np.pi / period
    cos, sin = np.cos(omega * positions).astype(np.float32), np.sin(omega * positions).astype(np.float32)
    texture = np.pad(texture, ((0, 0), (LAGS // 2, LAGS // 2 + 1)), "symmetric")
    return Survey(reach, columns, cos, sin, omega, texture, scale, bands)


def reaches(known: np.ndarray, wraps: bool) -> np.ndarray:
    """See `Survey.reach`."""
    width = len(known)
    out = np.empty((2, *known.shape), np.int32)
    for side, order in enumerate((range(width), range(width - 1, -1, -1))):
        distance = np.full(known.shape[1], width, np.int32)
        for column in [*order] * (1 + wraps):
            out[side, column] = distance = np.minimum(distance + 1, width) * ~known[column]
    return out


def straight_lines(values: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Linear interpolation along each row. A row with nothing known repeats the nearest that has."""
    width, lines = len(values), np.array(values, np.float32, order="C")
    columns, rows = np.nonzero(reach[0])
    left, right = reach[0, columns, rows], reach[1, columns, rows]
    share = np.asarray(np.where(left == width, 1, np.where(right == width, 0, left / (left + right))), np.float32)[
        :, None
    ]
    lines[columns, rows] = (1 - share) * lines[(columns - left) % width, rows] + share * lines[
        (columns + right) % width, rows
    ]
    empty = reach[0].all(axis=0)
    if empty.any() and not empty.all():
        others = np.flatnonzero(~empty)
        lines[:, empty] = lines[
            :, others[np.interp(np.flatnonzero(empty), others, range(len(others))).round().astype(int)]
        ]
    return lines


def surroundings(log: Survey, wraps: bool, columns: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For these cells: `MAPS` clues to the kind of rock around them, and `WIDE_TAPS` averages over far more of it."""
    known, width, bands = log.reach[0] == 0, len(log.scale), log.bands
    cells, scale = (columns, rows), log.scale[columns, rows]
    roughness = _roughness(bands[:, ::THINNING, 0], known[:, ::THINNING])[rows // THINNING]
    roughness[:, :BANDS] = np.sqrt(roughness[:, :BANDS] / scale[:, None]) / 2
    busy = log.texture[:, LAGS // 2 : -LAGS // 2 - 1] ** 2
    maps = [(np.abs(local_mean(busy, known, width / 45, tall, wraps))[cells] / scale**2) ** 0.25 for tall in (3, 9)]

    count = known.sum(0, dtype=np.float32)[:, None, None]
    around = np.einsum("xy,xycb->ycb", known.astype(np.float32), bands) / np.maximum(count, 1)
    level = np.ascontiguousarray(bands[..., -1])
    here = level[cells]
    wide = np.empty((len(rows), bands.shape[2], WIDE_TAPS), np.float32)
    wide[..., :BANDS] = around[rows]
    wide[..., BANDS - 1] = (wide[..., BANDS - 1] - here) * (count[rows, 0] > 0)
    for tap, (broad, tall) in enumerate(((width / 20, 5), (width / 100, 30)), BANDS):
        wide[..., tap] = blurred(level, broad, tall, wraps)[cells] - here
    return np.asarray(np.column_stack([roughness, *maps]), np.float32), wide


def _roughness(bands: np.ndarray, known: np.ndarray) -> np.ndarray:
    """[row, clue]: how much each band changes over 27 columns, and how that grows from 1 to 3 to 9 to 27.

    Whole rows are averaged, since roughness is mostly the tool's.
    """
    changes: list[np.ndarray] = []
    planes = np.ascontiguousarray(np.moveaxis(bands, 2, 0))
    for lag in (1, 3, 9, 27):
        lag = max(1, min(lag, len(known) // 2))
        pairs = (known[lag:] & known[:-lag]).astype(np.float32)
        sums = np.einsum("bxy,xy->by", np.abs(planes[:, lag:] - planes[:, :-lag]), pairs)
        sums = along_depth(np.vstack([sums, pairs.sum(axis=0)]), 12)
        changes.append((sums[:-1] + 1e-3 * (changes[-1] if changes else 1)) / (sums[-1] + 1e-3) + 1e-4)
    return np.vstack([changes[-1], *(np.log(b / a).clip(-1, 2) for a, b in pairwise(changes))]).T
