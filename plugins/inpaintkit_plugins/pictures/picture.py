"""A picture as a viewer shows it, whatever its container, orientation and palette."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Document, Format, ReadOptions, reindexed
from inpaintkit_plugins.pictures import CONTAINERS, missing, pillow, png, tiff
from inpaintkit_plugins.pictures.stored import Stored, UnsuitableError

# The content decides, because many files carry the wrong ending.
_SIGNATURES = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8",
    "TIFF": rb"II[*+]|MM\0",
    "WebP": rb"RIFF....WEBP",
    "BMP": b"BM",
}
# EXIF orientation: whether to transpose, then the step along rows and along columns.
_TURNS = {2: (0, 1, -1), 3: (0, -1, -1), 4: (0, -1, 1), 5: (1, 1, 1), 6: (1, 1, -1), 7: (1, -1, -1), 8: (1, -1, 1)}
_UNDO = {6: 8, 8: 6}


class Pictures(Format):
    def read(self, path: Path, options: ReadOptions) -> Document:
        if options.channels:
            raise InpaintError(f"{path} is a picture, and all its channels are filled. Leave out `channel`.")
        with path.open("rb") as file:
            start = file.read(12)
        container = next((name for name, mark in _SIGNATURES.items() if re.match(mark, start, re.DOTALL)), None)
        if container is None:
            raise InpaintError(f"{path} is not a picture: its content is none of {', '.join(_SIGNATURES)}.")
        try:
            return Picture(path, container, _load(path, container, options.max_megapixels), options)
        except UnsuitableError as error:
            raise InpaintError(f"{path} {error}.") from error
        except MemoryError:
            raise
        except Exception as error:  # each decoder has its own ways to fail
            raise InpaintError(f"{path} is a truncated or damaged {container} file ({error}).") from error


def _load(path: Path, container: str, max_megapixels: float) -> Stored:
    if container == "TIFF":
        return tiff.read(path, max_megapixels)
    return png.read(path, max_megapixels) if container == "PNG" else pillow.read(path, container, max_megapixels)


class Picture(Document):
    def __init__(self, path: Path, container: str, stored: Stored, options: ReadOptions) -> None:
        self.path, self.container, self.stored = path, container, stored
        values = _turned(stored.pixels, stored.orientation)
        if stored.palette is not None:
            values = stored.palette[values.view(np.uint8) if values.dtype == bool else values]
        elif values.dtype == bool:
            values = np.where(values, np.uint8(255), np.uint8(0))
        self.rasters = [missing.with_missing(values, stored.nodata, options.nodata)]
        self.rasters[0].georeferenced = stored.georeferenced

    def write(self, path: Path, filled: list[np.ndarray], *, quality: int | None = None) -> None:
        container = CONTAINERS.get(path.suffix.lower())
        if container is None:
            raise InpaintError(f"{self.path} is a picture. Write it as one of: {' '.join(CONTAINERS)}.")
        if container == self.container and _is_unchanged(filled[0], self.rasters[0].values):
            shutil.copyfile(self.path, path)  # nothing was filled, and a lossy format would lose more
            return
        stored = self._restored(filled[0]) if container == self.container else self._converted(filled[0])
        try:
            if container == "TIFF":
                tiff.write(path, stored)
            elif container == "PNG":
                png.write(path, stored)
            else:
                pillow.write(path, stored, container, quality)
        except UnsuitableError as error:
            raise InpaintError(f"{self.path} {error}.") from error

    def _restored(self, values: np.ndarray) -> Stored:
        """The pixels in the form that this file stores them."""
        stored = self.stored
        pixels = _turned(values, _UNDO.get(stored.orientation, stored.orientation))
        if stored.palette is not None:
            pixels = reindexed(stored.pixels, stored.palette, pixels)
        elif stored.pixels.dtype == bool:
            pixels = pixels > 127
        return replace(stored, pixels=pixels)

    def _converted(self, values: np.ndarray) -> Stored:
        """The pixels for another container: upright, without a palette, and with the metadata that still holds."""
        if tiff.shows_inverted(self.stored) and values.dtype.kind == "u":
            values = ~values
        converted = replace(self.stored, pixels=values, palette=None, native=None)
        return converted if self.stored.orientation not in _TURNS else replace(converted, exif=b"", xmp=b"")


def _is_unchanged(filled: np.ndarray, values: np.ndarray) -> bool:
    return all(after.tobytes() == before.tobytes() for after, before in zip(filled, values, strict=True))


def _turned(pixels: np.ndarray, orientation: int) -> np.ndarray:
    transpose, rows, columns = _TURNS.get(orientation, (0, 1, 1))
    return np.ascontiguousarray((pixels.swapaxes(0, 1) if transpose else pixels)[::rows, ::columns])
