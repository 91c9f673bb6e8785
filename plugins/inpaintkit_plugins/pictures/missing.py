"""Which pixels of a picture hold no data."""

import numpy as np

from inpaintkit.interfaces import NoData, Raster, ReadOptions
from inpaintkit_plugins.pictures.nulls import find_nulls
from inpaintkit_plugins.pictures.stored import UnsuitableError


def with_missing(values: np.ndarray, declared: float | None, nodata: NoData, absent: np.ndarray | None) -> Raster:
    """`absent` marks pixels that are missing whatever their value."""
    channels, by_channel = np.atleast_3d(values), None
    nulls = [value for value in (declared, nodata) if isinstance(value, int | float)]
    if values.dtype.kind == "f" or (values.dtype.kind == "i" and values.ndim == 2):
        by_channel = find_nulls(channels, ReadOptions(), *nulls)
        found = [by_channel.any(axis=2)]
    else:  # one channel of a whole-number colour may equal the null by chance
        found = [np.all(channels == null, axis=2) for null in nulls]
    if isinstance(nodata, tuple):
        if channels.shape[2] < 3 and len(set(nodata[:3])) > 1:
            raise UnsuitableError("is grey. Give `nodata` a grey, or one value")
        colour = nodata[: channels.shape[2] if channels.shape[2] > 2 else 1]
        found.append(
            np.all(channels[..., : len(colour)] == np.array(colour, np.result_type(values, np.float32)), axis=2)
        )
    if absent is not None:
        values = values.copy()
        values[absent] = _stand_in(channels[~absent])
        found.append(absent)
        if by_channel is not None:
            by_channel[absent] = True
    missing = np.logical_or.reduce(found)
    return (
        Raster(values, missing, missing_channels=by_channel if values.ndim == 3 else None)
        if missing.any()
        else Raster(values)
    )


def _stand_in(known: np.ndarray) -> np.ndarray:
    """A colour that a fill is unlikely to have, so that an absent pixel which was filled differs from what it was."""
    if known.dtype.kind == "f":
        return np.array(np.nan)
    limits = np.iinfo(known.dtype)
    magenta = np.resize(np.array([limits.max, limits.min], known.dtype), known.shape[1])
    return min(magenta, ~magenta, key=lambda colour: np.count_nonzero((known == colour).all(axis=1)))


def still_absent(absent: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    left = absent.copy()
    old, new = (np.atleast_3d(each)[absent] for each in (before, after))
    left[absent] = ((old == new) | np.isnan(new)).all(axis=1)
    return left
