"""The picture that goes with a filled log and marks its estimates, since the log itself cannot."""

import re
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from inpaintkit.interfaces import Raster, hole_from

EQUALISED = "Measured values were equalised between pads and buttons, so they differ from those recorded."


def path_of(log: Path, raster: Raster) -> Path:
    return log.with_name(".".join(filter(None, [log.name, re.sub(r"[^\w-]+", "_", raster.name), "mask.png"])))


def read(raster: Raster) -> np.ndarray:
    """The cells that earlier runs filled."""
    shape = raster.values.shape[:2]
    if raster.path is None or not (path := path_of(raster.path, raster)).is_file():
        return np.zeros(shape, bool)
    return hole_from(path, shape)


def was_equalised(raster: Raster) -> bool:
    if raster.path is None or not (path := path_of(raster.path, raster)).is_file():
        return False
    with path.open("rb") as file:  # not Image.open, which takes a long log for a decompression bomb
        return PngImagePlugin.PngImageFile(file).info.get("Comment") == EQUALISED


def write(path: Path, estimated: np.ndarray, equalised: bool) -> None:
    """A 1-bit PNG in the log's own row and column order, white where a cell was filled."""
    text = PngImagePlugin.PngInfo()
    if equalised:
        text.add_text("Comment", EQUALISED)
    picture = Image.frombytes("1", estimated.shape[::-1], np.packbits(estimated, axis=1).tobytes())
    picture.save(path, "PNG", pnginfo=text)
