"""What the log formats share: a written file is a patched copy, which is read again before it counts."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Document, Raster, ReadOptions
from inpaintkit_plugins.borehole import ARRAYS
from inpaintkit_plugins.pictures.arrays import write_array


def require_size(values: float, options: ReadOptions) -> None:
    if values > options.max_megapixels * 1e6:
        raise InpaintError(
            f"It holds {values / 1e6:.4g} million values, over the limit of {options.max_megapixels:g}. "
            "`max_megapixels` lifts the limit."
        )


def differs(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    result = np.isnan(before)
    result &= np.isnan(after)
    result ^= before != after  # in place, as a log may have hundreds of millions of cells
    return result


@dataclass
class PatchedLog(Document):
    rasters: list[Raster]
    reread: Callable[[Path, ReadOptions], Document]
    options: ReadOptions
    source: Path

    @abstractmethod
    def patch(self, path: Path, filled: list[np.ndarray], changed: list[np.ndarray]) -> list[np.ndarray]:
        """Write the copy, and return the values that it should now hold."""

    def write(self, path: Path, filled: list[np.ndarray], *, quality: int | None = None) -> None:
        if path.suffix.lower() in ARRAYS:
            if len(filled) > 1:
                raise InpaintError(f"A {path.suffix} file holds one image. Pick one with `channel`.")
            write_array(path, self.rasters[0], filled[0])
            return
        if path.suffix.lower() != self.source.suffix.lower():
            raise InpaintError(f"It can be written as {self.source.suffix} or as one of: {' '.join(ARRAYS)}.")
        if any(values.shape != raster.values.shape for raster, values in zip(self.rasters, filled, strict=True)):
            raise InpaintError(f"A log of another size can be written only as one of: {' '.join(ARRAYS)}.")
        pairs = zip(self.rasters, filled, strict=True)
        expected = self.patch(path, filled, [differs(raster.values, values) for raster, values in pairs])
        reread = self.reread(path, self.options).rasters
        for values, old, new in zip(expected, self.rasters, reread, strict=True):
            same_depths = old.depths is None or np.array_equal(old.depths, np.asarray(new.depths), equal_nan=True)
            if not same_depths or values.shape != new.values.shape or differs(values, new.values).any():
                raise InpaintError(
                    f"The filled copy of {old.name} did not read back right, so it was dropped. "
                    "Export the image as CSV or NumPy, and fill that."
                )
