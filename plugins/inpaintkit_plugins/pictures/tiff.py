"""TIFF of any type and band count, with its tags, through tifffile."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import ExifTags, Image, TiffImagePlugin
from tifffile import COMPRESSION, PHOTOMETRIC

from inpaintkit_plugins.pictures.metadata import clean_xmp, holds_preview
from inpaintkit_plugins.pictures.stored import Colour, Stored, UnsuitableError, check_header

_LOSSLESS = {COMPRESSION[name] for name in ("NONE", "LZW", "ADOBE_DEFLATE", "DEFLATE", "PACKBITS", "LZMA", "ZSTD")}
_COLOURS: dict[int, Colour] = {0: "grey", 1: "grey", 2: "RGB", 3: "RGB", 5: "CMYK"}
_PHOTOMETRIC = {"grey": "minisblack", "RGB": "rgb", "CMYK": "separated"}
_XMP, _EXIF, _GPS = 700, ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo
_GEO = (33550, 33922, 34264, 34735)  # pixel scale, tie points, transformation, keys
# What the writer derives anew, and Photoshop's blocks, which hold a thumbnail and the layers.
_DROPPED = {254, 255, 266, 270, 282, 283, 296, 305, 320, 347, 513, 514, 529, 530, 531, 532, _XMP, 34377, 37724}
# tifffile will not write a pointer to a directory, so each is written under the unused code below it, then renamed.
_STAND_IN = -1


@dataclass
class _Layout:
    options: dict[str, Any]
    tags: list[tuple[Any, ...]] = field(default_factory=list)
    directories: dict[int, dict[int, Any]] = field(default_factory=dict)


def read(path: Path, max_megapixels: float) -> Stored:
    with tifffile.TiffFile(path) as file:
        pages: list[Any] = [page for page in file.pages if not page.aspage().is_reduced] or list(file.pages)
        page = pages[0]
        frames = max(len(pages), page.imagedepth, (file.imagej_metadata or {}).get("images", 1))
        check_header(page.imagewidth, page.imagelength, frames, max_megapixels)
        if max(np.add(page.dataoffsets, page.databytecounts)) > file.filehandle.size:
            raise EOFError("the file ends before its pixels do")
        if page.dtype is None or page.dtype.kind not in "buif":
            raise UnsuitableError(f"holds {page.dtype or 'unknown'} samples. Save it with integers or floats")
        pixels = np.moveaxis(page.asarray(), 0, 2) if page.axes == "SYX" else page.asarray()
        layout = _layout(file, page)
        stored = Stored(pixels, _COLOURS.get(layout.options["photometric"], "multi-band"), native=layout)
        if page.photometric == PHOTOMETRIC.PALETTE:
            stored.palette = (page.colormap.T >> (8 if page.colormap.max() > 255 else 0)).astype(np.uint8)
        elif stored.colour == "grey" and stored.bands > 1 and not (stored.bands == 2 and any(page.extrasamples)):
            stored.colour = "multi-band"
        stored.orientation = int(page.tags.valueof("Orientation", 1))
        stored.icc = page.tags.valueof("InterColorProfile")
        xmp = page.tags.valueof(_XMP, b"")
        stored.xmp = clean_xmp(xmp.encode() if isinstance(xmp, str) else bytes(xmp))
        if "XResolution" in page.tags and page.resolutionunit != tifffile.RESUNIT.NONE:
            stored.dpi = page.get_resolution(tifffile.RESUNIT.INCH)
        stored.georeferenced = any(code in page.tags for code in _GEO)
        if "GDAL_NODATA" in page.tags:
            stored.nodata = float(page.tags["GDAL_NODATA"].value.replace(",", "."))
        return stored


def shows_inverted(stored: Stored) -> bool:
    return isinstance(stored.native, _Layout) and stored.native.options["photometric"] == PHOTOMETRIC.MINISWHITE


def _layout(file: tifffile.TiffFile, page: Any) -> _Layout:
    decoded_to_rgb = page.photometric == PHOTOMETRIC.YCBCR and page.compression not in _LOSSLESS
    compression = page.compression if page.compression in _LOSSLESS else COMPRESSION.ADOBE_DEFLATE
    options = {
        "bigtiff": file.is_bigtiff,
        "byteorder": file.byteorder,
        "photometric": PHOTOMETRIC.RGB if decoded_to_rgb else page.photometric,
        "planarconfig": page.planarconfig if page.samplesperpixel > 1 else None,
        "extrasamples": page.extrasamples or None,
        "colormap": page.colormap if page.photometric == PHOTOMETRIC.PALETTE else None,
        "compression": compression,
        "predictor": page.predictor != 1 and compression != COMPRESSION.NONE,
        "tile": (page.tilelength, page.tilewidth) if page.is_tiled else None,
        "description": page.description.encode() or None,
        "software": page.software.encode() or False,
    }
    if options["colormap"] is not None:
        spare = 2 ** (8 * page.dtype.itemsize) - page.colormap.shape[1]
        options["colormap"] = np.pad(page.colormap, ((0, 0), (0, spare)), "edge")
    elif page.bitspersample in (2, 4, 10, 12, 14):  # tifffile packs such samples only without compression
        options |= {"bitspersample": page.bitspersample, "compression": None, "predictor": False, "tile": None}
    if "XResolution" in page.tags and "YResolution" in page.tags:
        options["resolution"] = (page.tags["XResolution"].value, page.tags["YResolution"].value)
        options["resolutionunit"] = page.resolutionunit
    layout = _Layout(options)
    for tag in page.tags:
        if tag.code in (_EXIF, _GPS) and not file.is_bigtiff:
            layout.directories[tag.code] = _read_directory(file, tag.code)
        elif tag.code not in _DROPPED and tag.code not in tifffile.TIFF.TAG_FILTERED:
            layout.tags.append(tag.astuple())
    return layout


def _read_directory(file: tifffile.TiffFile, code: int) -> dict[int, Any]:
    exif = Image.Exif()
    with Path(file.filehandle.path).open("rb") as stream:
        exif.load_from_fp(stream)
        tags = exif.get_ifd(code)
    return {tag: value for tag, value in tags.items() if tag != ExifTags.IFD.Interop and not holds_preview(value)}


def _new_layout(stored: Stored) -> _Layout:
    alpha = (stored.colour, stored.bands) in (("grey", 2), ("RGB", 4))
    options = {
        "photometric": _PHOTOMETRIC[stored.colour],
        "planarconfig": "contig" if stored.bands > 1 else None,
        "extrasamples": ["unassalpha"] if alpha else None,
        "compression": COMPRESSION.ADOBE_DEFLATE,
        "predictor": stored.pixels.dtype != bool,
        "iccprofile": stored.icc,
        "software": False,
    }
    return _Layout(options | ({"resolution": stored.dpi, "resolutionunit": "inch"} if stored.dpi else {}))


def write(path: Path, stored: Stored) -> None:
    layout: _Layout = stored.native or _new_layout(stored)
    tags = layout.tags + [(code + _STAND_IN, "I", 1, 0, True) for code in layout.directories]
    if stored.xmp:
        tags.append((_XMP, "B", len(stored.xmp), stored.xmp, True))
    separate = layout.options.get("planarconfig") == tifffile.PLANARCONFIG.SEPARATE
    pixels = np.moveaxis(stored.pixels, 2, 0) if separate else stored.pixels
    tifffile.imwrite(path, pixels, extratags=tags, metadata=None, **layout.options)
    for code, directory in layout.directories.items():
        _append_directory(path, code, directory)


def _append_directory(path: Path, code: int, tags: dict[int, Any]) -> None:
    with tifffile.TiffFile(path) as written:
        entry = written.pages.first.tags[code + _STAND_IN].offset
        order = written.byteorder
    directory = TiffImagePlugin.ImageFileDirectory_v2(prefix=b"II" if order == "<" else b"MM", group=code)
    directory.update(tags)
    with path.open("rb+") as file:
        file.write(bytes(file.seek(0, 2) % 2))  # a directory starts on an even byte
        start = file.tell()
        file.write(directory.tobytes(start))
        file.seek(entry)
        file.write(np.array((code, tifffile.DATATYPE.LONG, 1, start), f"{order}u2,{order}u2,{order}u4,{order}u4").data)
