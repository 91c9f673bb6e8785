"""The picture that goes with a filled log and marks its estimates, since the log itself cannot."""

import re
from pathlib import Path

import numpy as np
from PIL import Image

from inpaintkit.interfaces import Raster, hole_from


def path_of(log: Path, raster: Raster) -> Path:
    return log.with_name(".".join(filter(None, [log.name, re.sub(r"[^\w-]+", "_", raster.name), "mask.png"])))


def read(raster: Raster) -> np.ndarray:
    """The cells that earlier runs filled."""
    shape = raster.values.shape[:2]
    if raster.path is None or not (path := path_of(raster.path, raster)).is_file():
        return np.zeros(shape, bool)
    return hole_from(path, shape)


def write(path: Path, estimated: np.ndarray) -> None:
    """A 1-bit PNG in the log's own row and column order, white where a cell was filled."""
    Image.frombytes("1", estimated.shape[::-1], np.packbits(estimated, axis=1).tobytes()).save(path, "PNG")
