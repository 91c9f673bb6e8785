"""EXIF in a TIFF, where it is tags and directories of the file itself rather than one block."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import IFD

logger = logging.getLogger("inpaintkit.plugins")

DESCRIPTION, SOFTWARE = 270, 305
CAPTIONS = (DESCRIPTION, 271, 272, SOFTWARE, 306, 315, 33432)  # the rest: make, model, date, artist, copyright
# tifffile will not write a pointer to a directory, so each is written under the unused code below it, then renamed.
STAND_IN = -1


def read_exif(file: tifffile.TiffFile, page: Any) -> bytes:
    """The captions and the EXIF and GPS directories, as the block that other formats hold."""
    exif, found = Image.Exif(), Image.Exif()
    exif.update({code: value for code in CAPTIONS if isinstance(value := page.tags.valueof(code), str) and value})
    if "shape" in exif.get(DESCRIPTION, "")[:8]:  # tifffile's note on the layout
        del exif[DESCRIPTION]
    if holder := next(
        (each for each in (page, file.pages.first) if IFD.Exif in each.tags or IFD.GPSInfo in each.tags), None
    ):
        if file.is_bigtiff and file.byteorder == ">":
            logger.warning("The EXIF of a big-endian BigTIFF cannot be read, and is left out.")
        else:
            found.bigtiff, found.endian = file.is_bigtiff, file.byteorder
            with Path(file.filehandle.path).open("rb") as stream:
                found.load_from_fp(stream, holder.offset)
                exif.update(directories_of(found))
    return exif.tobytes() if exif else b""


def directories_of(exif: Image.Exif) -> dict[int, dict[int, Any]]:
    found = {code: dict(exif.get_ifd(code)) for code in (IFD.Exif, IFD.GPSInfo) if code in exif}
    found.get(IFD.Exif, {}).pop(IFD.Interop, None)
    return {code: tags for code, tags in found.items() if tags}


def append_directory(path: Path, code: int, tags: dict[int, Any]) -> None:
    with tifffile.TiffFile(path) as written:
        entry, order, big = written.pages.first.tags[code + STAND_IN].offset, written.byteorder, written.is_bigtiff
    with path.open("rb+") as file:
        directory = TiffImagePlugin.ImageFileDirectory_v2(file.read(16 if big else 8), group=code)
        directory.update(tags)
        file.write(bytes(file.seek(0, 2) % 2))  # a directory starts on an even byte
        start = file.tell()
        file.write(directory.tobytes(start))
        kind, size = (tifffile.DATATYPE.LONG8, 8) if big else (tifffile.DATATYPE.LONG, 4)
        file.seek(entry)
        file.write(np.array((code, kind, 1, start), f"{order}u2,{order}u2,{order}u{size},{order}u{size}").data)
