"""TIFF of any type and band count, with its tags, through tifffile."""

import logging
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from inpaintkit_plugins.pictures.metadata import is_safe, parsed_exif, without_encoded
from inpaintkit_plugins.pictures.stored import Colour, Stored, UnsuitableError, check_header
from inpaintkit_plugins.pictures.tiff_exif import (
    CAPTIONS,
    DESCRIPTION,
    SOFTWARE,
    STAND_IN,
    append_directory,
    directories_of,
    read_exif,
)

logger = logging.getLogger("inpaintkit.plugins")

_LOSSLESS = {COMPRESSION[name] for name in ("NONE", "LZW", "ADOBE_DEFLATE", "DEFLATE", "PACKBITS", "LZMA", "ZSTD")}
_COLOURS: dict[int, Colour] = {0: "grey", 1: "grey", 2: "RGB", 3: "RGB", 5: "CMYK"}
_PHOTOMETRIC = {"grey": "minisblack", "RGB": "rgb", "CMYK": "separated"}
_XMP, _IPTC, _PROFILE = 700, 33723, 34675
_GEO = (33550, 33922, 34264, 34735)  # pixel scale, tie points, transformation, keys
# What the writer derives anew, and Photoshop's blocks, which hold a thumbnail and the layers.
_DROPPED = {254, 255, 266, 282, 283, 296, 320, 347, 513, 514, 529, 530, 531, 532, 34377, 37724}
_DROPPED |= {DESCRIPTION, SOFTWARE, _XMP, _IPTC, _PROFILE}


@dataclass
class _Layout:
    options: dict[str, Any]
    tags: list[tuple[Any, ...]] = field(default_factory=list)


def read(path: Path, max_megapixels: float) -> Stored:
    with tifffile.TiffFile(path) as file:
        page, mask = _picture_and_mask(file, max_megapixels)
        if max(np.add(page.dataoffsets, page.databytecounts)) > file.filehandle.size:
            raise EOFError("the file ends before its pixels do")
        if page.dtype is None or page.dtype.kind not in "buif":
            raise UnsuitableError(f"holds {page.dtype or 'unknown'} samples. Save it with integers or floats")
        pixels, layout = page.asarray(buffersize=2**24), _layout(file, page)
        stored = Stored(np.moveaxis(pixels, 0, 2) if page.axes == "SYX" else pixels, "multi-band", native=layout)
        if page.photometric == PHOTOMETRIC.PALETTE:
            stored.palette = (page.colormap.T >> (8 if page.colormap.max() > 255 else 0)).astype(np.uint8)
        if len(page.extrasamples) < 2 and EXTRASAMPLE.UNSPECIFIED not in page.extrasamples:
            stored.colour = _COLOURS.get(layout.options["photometric"], "multi-band")
        stored.lossy = page.bitspersample > 1 and page.compression not in _LOSSLESS
        stored.orientation = int(page.tags.valueof("Orientation", 1))
        stored.icc, stored.exif = page.tags.valueof(_PROFILE), read_exif(file, page)
        stored.xmp, stored.iptc = (page.tags[code].astuple()[3] if code in page.tags else b"" for code in (_XMP, _IPTC))
        if "XResolution" in page.tags and page.resolutionunit != tifffile.RESUNIT.NONE:
            stored.dpi = page.get_resolution(tifffile.RESUNIT.INCH)
        stored.georeferenced = any(code in page.tags for code in _GEO)
        stored.own_notes = ["georeferencing"] * stored.georeferenced
        if (nodata := page.tags.valueof("GDAL_NODATA", "")).strip():
            stored.nodata = float(re.sub(r".*#.*", "nan", nodata).replace(",", "."))  # Windows writes 1.#QNAN
            stored.own_notes.append("no-data value")
        if mask is not None:
            stored.masked = mask.asarray() == 0
            stored.own_notes.append("mask")
        return stored


def _picture_and_mask(file: tifffile.TiffFile, max_megapixels: float) -> tuple[Any, Any]:
    """The largest page is the picture. Pages that are flagged so, or under half its width and height, are previews."""
    pages: list[Any] = [each.aspage() for page in file.pages for each in (page, *(page.aspage().pages or ()))]
    page = max(pages, key=lambda each: (not each.is_mask, each.imagewidth * each.imagelength))
    size = page.imagelength, page.imagewidth
    others = [each for each in pages if each is not page and not each.is_mask and not each.is_reduced]
    frames = 1 + sum(2 * each.imagelength >= size[0] or 2 * each.imagewidth >= size[1] for each in others)
    frames = max(frames, page.imagedepth, (file.imagej_metadata or {}).get("images", 1))
    check_header(*size[::-1], frames, max_megapixels, page.samplesperpixel)
    if others:
        logger.warning("The small pages of %s are taken for thumbnails, and left out.", file.filename)
    return page, next((each for each in pages if each.is_mask and each is not page and each.shape == size), None)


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
        "description": without_encoded(page.description.encode()) or None,
        "software": without_encoded(page.software.encode()) or False,
    }
    if options["colormap"] is not None:
        spare = 2 ** (8 * page.dtype.itemsize) - page.colormap.shape[1]
        options["colormap"] = np.pad(page.colormap, ((0, 0), (0, spare)), "edge")
    elif page.bitspersample in (2, 4, 10, 12, 14):  # tifffile packs such samples only without compression
        options |= {"bitspersample": page.bitspersample, "compression": None, "predictor": False, "tile": None}
    resolution = [page.tags.valueof(name, (0, 0)) for name in ("XResolution", "YResolution")]
    if np.all(resolution):
        options |= {"resolution": tuple(resolution), "resolutionunit": page.resolutionunit}
    dropped = _DROPPED | tifffile.TIFF.TAG_FILTERED
    return _Layout(options, [tag.astuple() for tag in page.tags if tag.code not in dropped])


def as_shown(stored: Stored, values: np.ndarray) -> np.ndarray:
    """As other formats store them: black is zero, white is the type's largest, and alpha is not multiplied in."""
    options = stored.native.options if isinstance(stored.native, _Layout) else {}
    if values.dtype.kind != "u" or stored.colour == "multi-band":
        return values
    white = np.iinfo(values.dtype).max
    if bits := options.get("bitspersample"):
        values = np.linspace(0, white, 2**bits).round().astype(values.dtype)[values]
    if options.get("extrasamples") == (EXTRASAMPLE.ASSOCALPHA,):
        straight = values[..., :-1] * (np.float32(white) / values[..., -1:].clip(1))
        values = np.dstack([straight.round().clip(0, white).astype(values.dtype), values[..., -1]])
    if options.get("photometric") == PHOTOMETRIC.MINISWHITE:
        values = ~values if values.ndim == 2 else np.dstack([~values[..., 0], values[..., 1]])
    return values


def _new_layout(stored: Stored, exif: Image.Exif) -> _Layout:
    alpha = (stored.colour, stored.bands) in (("grey", 2), ("RGB", 4))
    captions = {code: str(exif[code]).encode() for code in CAPTIONS if code in exif}
    options: dict[str, Any] = {
        "photometric": _PHOTOMETRIC[stored.colour],
        "planarconfig": "contig" if stored.bands > 1 else None,
        "extrasamples": ["unassalpha"] if alpha else None,
        "compression": COMPRESSION.ADOBE_DEFLATE,
        "predictor": stored.pixels.dtype != bool,
        "description": captions.pop(DESCRIPTION, None),
        "software": captions.pop(SOFTWARE, False),
    }
    options |= {"resolution": stored.dpi, "resolutionunit": "inch"} if stored.dpi else {}
    return _Layout(options, [(code, "s", 0, text, True) for code, text in captions.items()])


def write(path: Path, stored: Stored) -> None:
    exif = parsed_exif(stored.exif)
    layout: _Layout = stored.native or _new_layout(stored, exif)
    options, directories = dict(layout.options), directories_of(exif)
    tags = [
        (code, kind, count, value.rstrip(b"\0") if kind == 2 else value, once)
        for code, kind, count, value, once in layout.tags
        if (stored.georeferenced or code not in _GEO) and (kind not in (1, 2, 7) or is_safe(f"TIFF tag {code}", value))
    ]
    tags += [(code + STAND_IN, "I", 1, 0, True) for code in directories]
    tags += [(code, "B", len(data), data, True) for code, data in ((_XMP, stored.xmp), (_IPTC, stored.iptc)) if data]
    pixels: Any = stored.pixels
    if options["planarconfig"] == tifffile.PLANARCONFIG.SEPARATE:
        pixels = np.moveaxis(pixels, 2, 0)
        if stored.bands > 4 and not options["tile"] and "bitspersample" not in options:
            # One band at a time, as tifffile would copy them all.
            encode, dtype = (
                tifffile.TIFF.COMPRESSORS[options["compression"]],
                pixels.dtype.newbyteorder(options["byteorder"]),
            )
            options |= {"shape": pixels.shape, "dtype": dtype, "rowsperstrip": pixels.shape[1], "predictor": False}
            pixels = (bytes(encode(band.astype(dtype).tobytes())) for band in pixels)
    with tifffile.TiffWriter(
        path, bigtiff=options.pop("bigtiff", False), byteorder=options.pop("byteorder", None)
    ) as file:
        file.write(pixels, iccprofile=stored.icc, extratags=tags, metadata=None, buffersize=2**24, **options)
        if stored.masked is not None:
            file.write(~stored.masked, photometric="mask", subfiletype=4, compression="zlib", metadata=None)
    for code, directory in directories.items():
        append_directory(path, code, directory)
