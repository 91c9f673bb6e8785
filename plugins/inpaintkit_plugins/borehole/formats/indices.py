"""Tell depths, row numbers and other curves from the image, among columns that have no names to go by."""

import numpy as np

from inpaintkit.interfaces import NoData
from inpaintkit_plugins.pictures.nulls import is_customary

MOST_CURVES = 4
"""How many columns at either end may be no part of the image."""
SAMPLE_ROWS = 2000


def image_span(values: np.ndarray, nodata: NoData, headed: bool) -> tuple[slice, int | None]:
    """Which of the columns are the image, and which is the depth.

    A column at either end is left out if it runs one way where the image does not, or lies ten times as far from the
    middle of its rows as the others do. Without a header, a first column that runs one way is always a depth.
    """
    rows = values[:: 1 + len(values) // SAMPLE_ROWS]
    # A gap that runs down an end column lies far from the image too, whichever null it holds.
    levels = np.unique(rows[np.isfinite(rows)])
    suspects = [*levels[:1][levels[:1] <= 0], *filter(is_customary, [*levels[:3], *levels[-2:]])]
    nulls = ~np.isfinite(rows) | np.isin(rows, [*suspects, *np.atleast_1d(np.nan if nodata is None else nodata)])
    sample = np.ma.masked_array(np.where(nulls, 0, rows).clip(-1e100, 1e100), nulls)
    width, reach = values.shape[1], min(MOST_CURVES, (values.shape[1] - 1) // 2)
    one_way = np.array([_runs_one_way(column) for column in sample.T])
    offsets = np.ma.median(np.abs(sample - np.ma.median(sample, axis=1)[:, None]), axis=0)
    usual = np.ma.median(offsets) if offsets.count() else np.inf
    curves = np.ma.filled(offsets > 10 * usual, False) & (nulls.mean(axis=0) < 0.1) & (len(values) > 2)
    if len(values) > 7 and not one_way[reach : width - reach].any():
        curves |= one_way
    curves[0] |= one_way[0] and not headed
    start = max((column + 1 for column in range(reach) if curves[column]), default=0)
    stop = min((column for column in range(width - reach, width) if curves[column]), default=width)
    depths = [column for column in (*range(start), *range(stop, width)) if one_way[column]]
    counters = [column for column in depths if is_counter(values[:, column])]
    return slice(start, stop), min(depths, key=counters.__contains__, default=None)


def is_counter(column: np.ndarray) -> bool:
    return bool(column[0] in (0, 1) and (np.diff(column) == 1).all())


def _runs_one_way(column: np.ma.MaskedArray) -> bool:
    """It may stand still, as a rounded depth does, and step back at a few splices."""
    steps = np.diff(column.compressed())
    against, along = sorted([np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)])
    return bool(column.count() > 0.75 * len(column) and along > min(2, len(steps) - 1) and against <= along / 10)
