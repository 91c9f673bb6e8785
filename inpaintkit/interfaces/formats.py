"""File formats: a file becomes arrays, and filled arrays become a file of the same kind."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

Wrap = Literal["x", "y", "xy", "none"]
NoData = float | tuple[float, ...] | None


@dataclass(frozen=True)
class ReadOptions:
    channels: tuple[str, ...] = ()
    """Which images of a file that holds several."""
    nodata: NoData = None
    """A value, or a colour, that marks missing pixels besides those that the format declares."""
    max_megapixels: float = 500


@dataclass
class Raster:
    """One image, the way up that a viewer shows it, in the file's own type and units."""

    values: np.ndarray
    """Height x width [x channels]."""
    missing: np.ndarray | None = None
    """Boolean height x width: the pixels that hold no data."""
    name: str = ""
    unit: str = ""
    wrap: Wrap = "none"
    depths: np.ndarray | None = None
    """The depth of each row, if the file gives it."""
    depth_unit: str = ""
    missing_channels: np.ndarray | None = None
    """Boolean, shaped like `values`, if a missing pixel may lack only some channels. NaN needs no such mark."""
    georeferenced: bool = False
    lossy: bool = False
    """Whether compression has altered the values."""
    path: Path | None = None
    """The file that it came from, which the core notes. An array in memory has none."""


class Document(ABC):
    """A file that has been read, with whatever its format needs to write it back."""

    rasters: list[Raster]

    @abstractmethod
    def write(self, path: Path, filled: list[np.ndarray], *, quality: int | None = None) -> None:
        """Write a copy that holds `filled` in place of the rasters' values, in the format of `path`'s suffix.

        The core supplies a scratch path and renames it. Refuse a suffix that cannot hold the data.
        """

    def shown(self, values: np.ndarray) -> np.ndarray:
        """Any part of a raster's values as a viewer shows it: grey or sRGB, then alpha if there is any.

        8-bit values are displayed as they are, and any others are stretched.
        """
        return values if values.ndim == 2 or values.shape[2] <= 4 else values[..., :3]


class Format(ABC):
    @abstractmethod
    def read(self, path: Path, options: ReadOptions) -> Document: ...
