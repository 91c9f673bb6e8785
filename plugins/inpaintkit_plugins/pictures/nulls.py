"""Which values of a log or a float picture mean 'not measured'."""

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import ReadOptions

CONVENTIONAL = (-999.25, -9999.0)


def find_nulls(values: np.ndarray, options: ReadOptions, *declared: float) -> np.ndarray:
    """True where a value is not finite, a conventional null, one that the file declares, or the user's."""
    asked = () if options.nodata is None else np.atleast_1d(options.nodata).tolist()
    if len(asked) > 1:
        raise InpaintError("`nodata` is one number for a log, not a colour.")
    nulls = ~np.isfinite(values)
    with np.errstate(over="ignore"):
        for null in {*CONVENTIONAL, *declared, *asked}:
            nulls |= values == float(null)  # a Python float is compared at the array's own precision
    return nulls
