"""A picture as a viewer shows it, whatever its container, orientation and palette."""

import logging
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Document, Format, ReadOptions, reindexed
from inpaintkit_plugins.pictures import CONTAINERS, metadata, missing, pillow, png, tiff, viewing
from inpaintkit_plugins.pictures.arrays import write_array
from inpaintkit_plugins.pictures.stored import Stored, UnsuitableError

logger = logging.getLogger("inpaintkit.plugins")

# The content decides, because many files carry the wrong ending.
_SIGNATURES = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8",
    "TIFF": rb"II[*+]|MM\0",
    "WebP": rb"RIFF....WEBP",
    "BMP": b"BM",
    "GIF": b"GIF8",
    "AVIF": rb"....ftyp(....)*avi[fs]",
    "HEIC": rb"....ftyp(hei|hev|mif1|msf1)",
}
_NOTES = {"icc": "colour profile", "exif": "EXIF", "xmp": "XMP", "iptc": "IPTC", "dpi": "resolution"}
_NO_PLACE_FOR = {
    "PNG": {"iptc"},
    "WebP": {"iptc", "dpi"},
    "AVIF": {"iptc", "dpi"},
    "BMP": {"icc", "exif", "xmp", "iptc"},
    "GIF": set(_NOTES),
}
_JPEG_SEGMENT = 65500
# EXIF orientation: whether to transpose, then the step along rows and along columns.
_TURNS = {2: (0, 1, -1), 3: (0, -1, -1), 4: (0, -1, 1), 5: (1, 1, 1), 6: (1, 1, -1), 7: (1, -1, -1), 8: (1, -1, 1)}
_UNDO = {6: 8, 8: 6}


class Pictures(Format):
    def read(self, path: Path, options: ReadOptions) -> Document:
        if options.channels:
            raise InpaintError(f"{path} is a picture, and all its channels are filled. Leave out `channel`.")
        with path.open("rb") as file:
            start = file.read(40)
        container = next((name for name, mark in _SIGNATURES.items() if re.match(mark, start, re.DOTALL)), None)
        if container is None:
            raise InpaintError(f"{path} is not a picture: its content is none of {', '.join(_SIGNATURES)}.")
        try:
            return Picture(path, container, _load(path, container, options.max_megapixels), options)
        except UnsuitableError as error:
            raise InpaintError(f"{path} {error}.") from error
        except InpaintError, MemoryError:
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
        absent = stored.masked
        if stored.palette is not None and stored.nodata is not None:  # it is an index, and no colour
            absent = (stored.pixels == stored.nodata) | (False if absent is None else absent)
        self.absent = None if absent is None else _turned(absent, stored.orientation)
        declared = stored.nodata if stored.palette is None else None
        raster = missing.with_missing(values, declared, options.nodata, self.absent)
        self.rasters = [replace(raster, georeferenced=stored.georeferenced, lossy=stored.lossy)]

    def write(self, path: Path, filled: list[np.ndarray], *, quality: int | None = None) -> None:
        container, raster = CONTAINERS.get(path.suffix.lower()), self.rasters[0]
        if path.suffix.lower() == ".npy":
            _say_lost("NumPy", ["georeferencing"] * raster.georeferenced)
            write_array(path, raster, filled[0])
            return
        if container is None:
            raise InpaintError(f"{self.path} is a picture. Write it as one of: {' '.join(CONTAINERS)}.")
        if container == self.container and _is_unchanged(filled[0], raster.values):
            shutil.copyfile(self.path, path)  # nothing was filled, and a lossy format would lose more
            return
        stored = self._restored(filled[0])
        stored = _cleaned(stored if container == self.container else _converted(stored, container), container)
        try:
            if container == "TIFF":
                tiff.write(path, stored)
            elif container == "PNG":
                png.write(path, stored)
            else:
                pillow.write(path, stored, container, quality)
        except UnsuitableError as error:
            raise InpaintError(f"{self.path} {error}.") from error

    def shown(self, values: np.ndarray) -> np.ndarray:
        return viewing.shown(self.stored, values)

    def _restored(self, values: np.ndarray) -> Stored:
        """The pixels in the form that this file stores them."""
        stored, undo = self.stored, _UNDO.get(self.stored.orientation, self.stored.orientation)
        pixels, left = _turned(values, undo), None
        if values.shape != self.rasters[0].values.shape:
            _say_lost("a picture of another size", ["georeferencing"] * stored.georeferenced)
            stored = replace(stored, georeferenced=False, masked=None)
        elif self.absent is not None:
            left = _turned(missing.still_absent(self.absent, self.rasters[0].values, values), undo)
        if stored.palette is not None:
            indices = stored.pixels
            if self.absent is not None:  # an index that means no data is none of the map's colours
                absent = _turned(self.absent, undo)
                indices = np.where(absent, indices.flat[absent.argmin()], indices)
            pixels = reindexed(indices, stored.palette, pixels)
        elif stored.pixels.dtype == bool:
            pixels = pixels > 127
        if left is not None:
            pixels = np.where(left if pixels.ndim == 2 else left[..., None], stored.pixels, pixels)
        return replace(stored, pixels=pixels, masked=None if stored.masked is None else left)


def _converted(stored: Stored, container: str) -> Stored:
    """For another container: upright, and without a palette or what only its own container holds."""
    _say_lost(container, stored.own_notes)
    pixels = _turned(stored.pixels, stored.orientation)
    if stored.palette is not None and container == "GIF":
        return replace(stored, pixels=pixels, orientation=1, native=None)
    if stored.palette is not None:
        pixels = stored.palette[pixels]
    else:
        pixels = tiff.as_shown(stored, pixels * np.uint8(255) if pixels.dtype == bool else pixels)
    return replace(stored, pixels=pixels, palette=None, orientation=1, native=None, masked=None)


def _cleaned(stored: Stored, container: str) -> Stored:
    """With the metadata that is safe to keep, and that the container has a place for."""
    upright, (height, width) = stored.orientation not in _TURNS, stored.pixels.shape[:2]
    stored = replace(
        stored,
        exif=metadata.clean_exif(stored.exif, (width, height), upright and stored.native is None),
        xmp=metadata.clean_xmp(stored.xmp, upright and stored.native is None),
        iptc=metadata.clean_iptc(stored.iptc),
    )
    lost = {name for name in _NO_PLACE_FOR.get(container, ()) if getattr(stored, name)}
    if container == "JPEG":
        lost = {name for name in ("exif", "xmp", "iptc") if len(getattr(stored, name)) > _JPEG_SEGMENT}
    if stored.dpi and not all(0 < dots < 2**16 for dots in stored.dpi):
        lost.add("dpi")
    in_exif = {"dpi"} if container in ("WebP", "AVIF") and stored.exif else set()
    _say_lost(container, [_NOTES[name] for name in sorted(lost - in_exif)])
    for name in lost:
        setattr(stored, name, None if name == "dpi" else b"")
    return stored


def _say_lost(container: str, notes: list[str]) -> None:
    if notes:
        logger.warning("Not carried over into %s: %s.", container, ", ".join(notes), extra={"once": True})


def _is_unchanged(filled: np.ndarray, values: np.ndarray) -> bool:
    rows = zip(filled, values, strict=False)
    return filled.shape == values.shape and all(after.tobytes() == before.tobytes() for after, before in rows)


def _turned(pixels: np.ndarray, orientation: int) -> np.ndarray:
    transpose, rows, columns = _TURNS.get(orientation, (0, 1, 1))
    turned = (pixels.swapaxes(0, 1) if transpose else pixels)[::rows, ::columns]
    return turned if turned.shape[2:] > (4,) else np.ascontiguousarray(turned)  # many bands are too much to copy
