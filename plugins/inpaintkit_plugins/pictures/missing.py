"""Which pixels of a picture hold no data."""

import numpy as np

from inpaintkit.interfaces import NoData, Raster, ReadOptions
from inpaintkit_plugins.pictures.nulls import find_nulls
from inpaintkit_plugins.pictures.stored import UnsuitableError


def with_missing(values: np.ndarray, declared: float | None, nodata: NoData) -> Raster:
    channels, by_channel = np.atleast_3d(values), None
    nulls = [value for value in (declared, nodata) if isinstance(value, int | float)]
    if values.dtype.kind == "f":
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
    missing = np.logical_or.reduce(found)
    return (
        Raster(values, missing, missing_channels=by_channel if values.ndim == 3 else None)
        if missing.any()
        else Raster(values)
    )
