"""Which values of a log or a float picture mean 'not measured'."""

import logging
import re
from typing import SupportsFloat

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import ReadOptions

logger = logging.getLogger("inpaintkit.plugins")

CONVENTIONAL = (-999.25, -9999.0)
_CUSTOMARY = re.compile(r"-?(9{3,}(\.\d+)?|3276[78]|65535|214748364[78]|[\d.]+e\+(3\d|\d{3}))")
_ROUNDING = 2.4e-7  # GDAL allows two steps of float32


def find_nulls(values: np.ndarray, options: ReadOptions, *declared: float) -> np.ndarray:
    """True where a value is not finite, a conventional null, one that the file declares, the user's, or a sentinel."""
    asked = () if options.nodata is None else np.atleast_1d(options.nodata).tolist()
    if len(asked) > 1:
        raise InpaintError("`nodata` is one number for a log, not a colour.")
    nulls, is_float = ~np.isfinite(values), values.dtype.kind == "f"
    with np.errstate(over="ignore"):
        for null in {*CONVENTIONAL, *declared, *asked}:
            nulls |= values == float(null)  # a Python float is compared at the array's own precision
        for null in (null for null in declared if is_float and null not in CONVENTIONAL):
            margin = abs(null) * (0.01 if abs(null) > 1e38 else _ROUNDING)  # the type's limit is often cut short
            nulls |= (values >= null - margin) & (values <= null + margin)
    if values.dtype.kind in "fi" and values.shape[2:] in ((), (1,)):
        while (sentinel := _sentinel(values, nulls)) is not None:
            logger.warning("%g stands far apart from all other values, so it is taken as null.", sentinel)
            nulls |= values == sentinel
    return nulls


def is_customary(value: SupportsFloat) -> bool:
    """Whether programs write it for a null: all nines, or the end of a type's range."""
    return bool(_CUSTOMARY.fullmatch(f"{float(value):.10g}"))


def _sentinel(values: np.ndarray, nulls: np.ndarray) -> np.number | None:
    """The lowest or the highest value, if it is a null that nothing declares.

    A customary one, such as -999 or 1e30, lies further from the others than a tenth of their range, or than all of it
    if it is positive. Any other is negative, is repeated, and lies further below positive values than their range.
    """
    if (extremes := _extremes(values, nulls)) is None:
        return None
    low, high = extremes
    for value in (high, low):
        if not (customary := is_customary(value)) and value >= 0:
            continue
        same = values == value
        if (others := _extremes(values, nulls | same)) is None:
            return None
        least, most = map(float, others)
        gap, span = max(least - float(value), float(value) - most), most - least
        if customary and gap > (span if value > 0 else span / 10):
            return value
        if least >= 0 and gap > span > 0 and np.count_nonzero(same) > 3 and len(np.unique(values[:256])) > 16:
            return value
    return None


def _extremes(values: np.ndarray, nulls: np.ndarray) -> tuple[np.number, np.number] | None:
    step = 1 + 2**20 // values[0].size  # a few rows at a time, so that a long log is not copied
    parts = (values[top : top + step][~nulls[top : top + step]] for top in range(0, len(values), step))
    ends = [end for part in parts if part.size for end in (part.min(), part.max())]
    return (min(ends), max(ends)) if ends else None
