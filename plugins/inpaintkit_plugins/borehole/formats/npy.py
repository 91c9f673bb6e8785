"""NumPy's .npy: rows x columns [x channels]."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Document, Format, Raster, ReadOptions
from inpaintkit_plugins.borehole.formats.document import require_size
from inpaintkit_plugins.pictures.arrays import write_array
from inpaintkit_plugins.pictures.nulls import find_nulls


class Npy(Format):
    def read(self, path: Path, options: ReadOptions) -> Document:
        try:
            stored = np.lib.format.open_memmap(path, mode="r")  # reads only the header, and never a pickle
        except (ValueError, EOFError) as error:
            raise InpaintError(f"It is not a whole NumPy array of numbers ({error}).") from error
        if stored.ndim not in (2, 3) or stored.dtype.kind not in "bfiu" or not stored.size:
            raise InpaintError(
                f"It holds {stored.dtype} of shape {stored.shape}. Save real numbers as rows x columns [x channels]."
            )
        require_size(max(stored.shape[0] * stored.shape[1], stored.size / 4), options)
        values = np.array(stored, np.uint8 if stored.dtype == bool else stored.dtype.newbyteorder("="), order="C")
        if values.ndim == 2:
            return _Array([Raster(values, find_nulls(values, options))], stored.dtype)
        nulls = find_nulls(values, ReadOptions())
        if options.nodata is not None:
            if np.size(options.nodata) not in (1, values.shape[2]):
                raise InpaintError(f"It has {values.shape[2]} channels, so `nodata` takes that many values or one.")
            nulls[(values == np.asarray(options.nodata, np.result_type(values, np.float32))).all(axis=2)] = True
        return _Array([Raster(values, np.asarray(nulls.any(axis=2)), missing_channels=nulls)], stored.dtype)


@dataclass
class _Array(Document):
    rasters: list[Raster]
    dtype: np.dtype

    def write(self, path: Path, filled: list[np.ndarray], *, quality: int | None = None) -> None:
        if path.suffix.lower() != ".npy":
            write_array(path, self.rasters[0], filled[0])
            return
        with path.open("wb") as file:
            np.save(file, filled[0].astype(self.dtype, copy=False))
