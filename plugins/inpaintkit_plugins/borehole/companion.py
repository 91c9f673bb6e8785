"""The picture that goes with a filled log and marks its estimates, since the log itself cannot."""

import glob
import re
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from inpaintkit.interfaces import Raster, hole_from

EQUALISED = "Measured values were equalised between pads and buttons, so they differ from those recorded."


def path_of(log: Path, raster: Raster) -> Path:
    return log.with_name(".".join(filter(None, [log.name, re.sub(r"[^\w-]+", "_", raster.name), "mask.png"])))


def _found(raster: Raster) -> list[Path]:
    """A log that was written as an array has lost its name, but its companion has kept it."""
    if raster.path is None:
        return []
    paths = [path_of(raster.path, raster)]
    if not raster.name:
        paths += raster.path.parent.glob(f"{glob.escape(raster.path.name)}.*.mask.png")
    return [path for path in paths if path.is_file()]


def read(raster: Raster) -> np.ndarray:
    """The cells that earlier runs filled."""
    estimated = np.zeros(raster.values.shape[:2], bool)
    for path in _found(raster):
        estimated |= hole_from(path, estimated.shape)
    return estimated


def was_equalised(raster: Raster) -> bool:
    def comment(path: Path) -> str | None:
        with path.open("rb") as file:  # not Image.open, which takes a long log for a decompression bomb
            return PngImagePlugin.PngImageFile(file).info.get("Comment")

    return EQUALISED in map(comment, _found(raster))


def write(path: Path, estimated: np.ndarray, equalised: bool) -> None:
    """A 1-bit PNG in the log's own row and column order, white where a cell was filled."""
    text = PngImagePlugin.PngInfo()
    if equalised:
        text.add_text("Comment", EQUALISED)
    picture = Image.frombytes("1", estimated.shape[::-1], np.packbits(estimated, axis=1).tobytes())
    picture.save(path, "PNG", pnginfo=text)
