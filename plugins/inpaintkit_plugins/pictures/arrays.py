"""Any raster as a plain NumPy array or TIFF, with NaN where it still holds no data."""

from pathlib import Path

import numpy as np

from inpaintkit.interfaces import Raster


def write_array(path: Path, raster: Raster, filled: np.ndarray) -> None:
    if raster.missing is not None and filled.shape == raster.values.shape:
        missing = raster.missing if raster.missing_channels is None else raster.missing_channels
        unchanged = filled == raster.values
        if (left := missing & (unchanged if unchanged.ndim == missing.ndim else unchanged.all(axis=2))).any():
            filled = filled.astype(np.result_type(filled, np.float32))
            filled[left] = np.nan
    if path.suffix.lower() == ".npy":
        with path.open("wb") as file:
            np.save(file, filled)
        return
    import tifffile

    bands = np.atleast_3d(filled).shape[2]
    tifffile.imwrite(
        path,
        filled if bands > 1 else filled.reshape(filled.shape[:2]),
        photometric="rgb" if bands in (3, 4) else "minisblack",
        planarconfig="contig" if bands > 1 else None,
        extratags=[(tifffile.TIFF.TAGS["GDAL_NODATA"], "s", 0, "nan", True)] * (filled.dtype.kind == "f"),
        metadata=None,
    )
