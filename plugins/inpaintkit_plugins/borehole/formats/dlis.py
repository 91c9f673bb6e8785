"""DLIS (RP66 v1): dlisio reads it, and `records` finds the bytes that a fill replaces."""

import mmap
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Document, Format, Raster, ReadOptions, import_extra
from inpaintkit_plugins.borehole.formats.channels import FEWEST_NAMED_SECTORS, Image, choose, sector_images
from inpaintkit_plugins.borehole.formats.document import PatchedLog, require_size
from inpaintkit_plugins.borehole.formats.records import Records
from inpaintkit_plugins.pictures.nulls import find_nulls

# By representation code (RP66 v1, appendix B). A code without a size varies in length.
WRITABLE = {2: ">f4", 7: ">f8", 12: "i1", 13: ">i2", 14: ">i4", 15: "u1", 16: ">u2", 17: ">u4"}
READABLE = {1, 5, 6, *WRITABLE}
SIZES = {1: 2, 3: 8, 4: 12, 5: 4, 6: 4, 8: 16, 9: 24, 10: 8, 11: 16, 21: 8, 26: 1} | {
    code: np.dtype(kind).itemsize for code, kind in WRITABLE.items()
}
NULL_PARAMETERS = {"NULL", "ABSV", "ABSENT_VALUE", "ABSENT-VALUE"}
# Some damaged headers crash dlisio, which would end a whole batch, so another process parses them first.
TRIAL = """
import sys, dlisio
for file in dlisio.dlis.load(sys.argv[1]):
    file.parameters, [frame.channels for frame in file.frames]
"""


@dataclass(frozen=True)
class _Place:
    """Where an image's samples lie."""

    logical_file: int
    records: list[int]
    """Each row's record, as an offset into the logical file."""
    layout: list[tuple[int, int]]
    """The representation code and the sample count of every channel in the frame."""
    curves: tuple[int, ...]


class Dlis(Format):
    def read(self, path: Path, options: ReadOptions) -> Document:
        if subprocess.run([sys.executable, "-P", "-c", TRIAL, path], capture_output=True).returncode not in (0, 1):
            raise InpaintError("It is not a whole, readable DLIS file (its headers are damaged).")
        return self.reread(path, options)

    def reread(self, path: Path, options: ReadOptions) -> Document:
        dlisio = import_extra("dlisio", "logs")
        try:
            with dlisio.dlis.load(path) as files:
                frames = [(number, frame) for number, file in enumerate(files) for frame in file.frames]
                frames = [(number, frame) for number, frame in frames if _records(frame)]
                images = [image for index, (_, frame) in enumerate(frames) for image in _images(frame, index, options)]
                loaded = [_load(*frames[image.frame], image, options) for image in choose(images, options.channels)]
        except InpaintError, MemoryError:
            raise
        except Exception as error:  # a damaged header gives attributes of any type
            cause = " ".join(str(error).replace("Problem:", "").strip().partition("\n")[0].split())
            raise InpaintError(f"It is not a whole, readable DLIS file ({cause}).") from error
        rasters, places = zip(*loaded, strict=True)
        return _DlisLog(list(rasters), self.reread, options, path, places)


def _text(value: str | bytes | None) -> str:
    """dlisio hands over bytes where they are not UTF-8."""
    return (value.decode(errors="replace") if isinstance(value, bytes) else value or "").strip()


def _records(frame: Any) -> list[int]:
    return frame.logicalfile.fdata_index.get(frame.fingerprint, [])


def _images(frame: Any, index: int, options: ReadOptions) -> list[Image]:
    arrays, scalars = [], []
    for position, channel in enumerate(frame.channels):
        if channel is None:
            return []  # the frame lists a channel that the file does not describe, so its rows cannot be read
        name, unit, size = _text(channel.name), _text(channel.units), prod(channel.dimension)
        scalars.append((name, unit) if channel.reprc in READABLE and size == 1 else None)
        if channel.reprc in READABLE and size >= FEWEST_NAMED_SECTORS and size in channel.dimension:
            arrays.append(Image(name, (position,), unit))
    images = arrays + sector_images(scalars, options.channels)
    names = [image.name for image in images]
    return [
        replace(image, frame=index, tag=f"@{index + 1}" + (f".{number + 1}" if names.count(image.name) > 1 else ""))
        for number, image in enumerate(images)
    ]


def _load(logical_file: int, frame: Any, image: Image, options: ReadOptions) -> tuple[Raster, _Place]:
    layout = [(channel.reprc, prod(channel.dimension)) for channel in frame.channels]
    require_size(len(_records(frame)) * sum(layout[curve][1] for curve in image.curves), options)
    rows = frame.curves(strict=False)
    fields = rows.dtype.names[1:]  # after the frame number
    parts = [rows[fields[curve]].reshape(len(rows), -1) for curve in image.curves]
    # A view keeps the whole frame in memory, which beats a copy only where the image is most of it.
    values = parts[0] if len(parts) == 1 and 2 * parts[0].nbytes > rows.nbytes else np.hstack(parts)
    declared = [
        float(value)
        for parameter in frame.logicalfile.parameters
        if _text(parameter.name).upper() in NULL_PARAMETERS and parameter.values.dtype.kind in "fiu"
        for value in parameter.values.flat
    ]
    indexed = frame.index_type is not None and layout[0][0] in READABLE and layout[0][1] == 1
    depths = rows[fields[0]] if indexed else rows["FRAMENO"]
    raster = Raster(
        values,
        find_nulls(values, options, *declared),
        image.name,
        image.unit,
        wrap="x",
        depths=depths.astype(str).astype(float),  # so that a float32 2100.1 is within --depth 2100.1:2101
        depth_unit=_text(frame.channels[0].units) if indexed else "frames",
    )
    return raster, _Place(logical_file, _records(frame), layout, image.curves)


@dataclass
class _DlisLog(PatchedLog):
    places: tuple[_Place, ...]

    def patch(self, path: Path, filled: list[np.ndarray], changed: list[np.ndarray]) -> list[np.ndarray]:
        shutil.copyfile(self.source, path)
        if any(cells.any() for cells in changed):
            with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
                records = Records(data)
                for place, values, cells in zip(self.places, filled, changed, strict=True):
                    _patch_image(records, place, values, cells)
        return filled


def _patch_image(records: Records, place: _Place, values: np.ndarray, changed: np.ndarray) -> None:
    if len(place.records) != len(values):
        raise InpaintError("It packs several frames into one record, which cannot be patched. Export it as LAS or CSV.")
    ends, first = records.ends(place.logical_file, place.records), 0
    for curve in place.curves:
        (code, count), rest = place.layout[curve], place.layout[curve:]
        if code not in WRITABLE or any(later not in SIZES for later, _ in rest):
            problem = "is followed by a channel of varying length" if code in WRITABLE else f"has number code {code}"
            raise InpaintError(f"Its image {problem}, which cannot be patched. Export it as LAS or CSV.")
        # Counted from the record's end, because the frame number at its start varies in length.
        starts = ends - sum(SIZES[later] * samples for later, samples in rest)
        columns, first = slice(first, first + count), first + count
        rows = np.flatnonzero(changed[:, columns].any(axis=1))
        records.overwrite(starts[rows], (values[row, columns].astype(WRITABLE[code]).tobytes() for row in rows))
