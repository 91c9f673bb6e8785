"""JPEG, WebP, BMP, GIF, AVIF and HEIC, and the headers of PNG, through Pillow."""

import logging
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from pkgutil import resolve_name
from threading import Lock
from typing import Any

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin

from inpaintkit.interfaces import import_extra
from inpaintkit_plugins.pictures.metadata import IPTC_RESOURCE, is_safe, parsed_exif, photoshop_block
from inpaintkit_plugins.pictures.stored import Colour, Stored, UnsuitableError, check_header

logger = logging.getLogger("inpaintkit.plugins")

QUALITY = 95
_LONGEST_SIDE = {"JPEG": 65500, "WebP": 16383, "GIF": 65535, "AVIF": 32768}
_BANDS: dict[str, dict[Colour, tuple[int, ...]]] = {
    "JPEG": {"grey": (1,), "RGB": (3,), "CMYK": (4,)},
    "WebP": {"grey": (1, 2), "RGB": (3, 4)},
    "AVIF": {"grey": (1, 2), "RGB": (3, 4)},
    "BMP": {"grey": (1,), "RGB": (3,)},
    "GIF": {"grey": (1,)},
}
_LIMIT_LOCK = Lock()
_GAIN_MAP = re.compile(rb"hdrgm:|HDRGainMap|hdrgainmap|urn:iso:std:iso:ts:21496")
_DEEP_AVIF = re.compile(rb"av1C\x81.[\x40-\x7f\xc0-\xff]", re.DOTALL)  # the codec's flag for more than 8 bits


@contextmanager
def _unlimited() -> Iterator[None]:
    """Leave the size limit to us while a header is read. Pillow's own is a global, and stops at 179 megapixels."""
    with _LIMIT_LOCK:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


@_unlimited()
def open_header(path: Path, container: str) -> Image.Image:
    if container == "HEIC":
        return import_extra("pi_heif", "heic").HeifImageFile(str(path))
    name = "WebP" if container == "WebP" else container.title()
    return resolve_name(f"PIL.{name}ImagePlugin:{name}ImageFile")(str(path))


def describe(image: Image.Image, pixels: np.ndarray) -> Stored:
    palette = None
    if image.mode == "P":
        image.apply_transparency()
        mode = "RGBA" if image.has_transparency_data else "RGB"
        palette = np.array(image.getpalette(mode), np.uint8).reshape(-1, len(mode))
    bands = np.atleast_3d(pixels).shape[2]
    colour: Colour = "CMYK" if image.mode == "CMYK" else "RGB" if palette is not None or bands > 2 else "grey"
    exif, xmp = (image.info.get(name) or b"" for name in ("exif", "xmp"))
    orientation, iptc = parsed_exif(exif).get(ExifTags.Base.Orientation, 1), image.info.get("photoshop", {})
    icc, dpi = image.info.get("icc_profile"), image.info.get("dpi")
    return Stored(pixels, colour, palette, orientation, icc, exif, xmp, iptc.get(IPTC_RESOURCE, b""), dpi)


def to_image(stored: Stored) -> Image.Image:
    image = Image.fromarray(stored.pixels, "CMYK" if stored.colour == "CMYK" else None)
    if stored.palette is not None:
        image.putpalette(stored.palette.tobytes(), "RGBA"[: stored.palette.shape[1]])
    return image


def read(path: Path, container: str, max_megapixels: float) -> Stored:
    with open_header(path, container) as image:
        frames = _jpeg_frames(path, image) if container == "JPEG" else getattr(image, "n_frames", 1)
        check_header(*image.size, frames, max_megapixels)
        stored = describe(image, _pixels(path, container, image))
        stored.lossy = container in ("JPEG", "AVIF", "HEIC") or (container == "WebP" and _is_lossy_webp(path))
        stored.native = {"comment": image.info.get("comment", b"")}
        stored.own_notes = ["comment"] * bool(stored.native["comment"])
        return stored


def _pixels(path: Path, container: str, image: Image.Image) -> np.ndarray:
    """Pillow would cut 10 and 12 bits to 8. They are stretched to 16."""
    if container == "HEIC":
        return np.array(import_extra("pi_heif", "heic").open_heif(path, convert_hdr_to_8bit=False))
    if container == "AVIF" and (deep := _DEEP_AVIF.search(data := path.read_bytes(), 0, 2**16)):
        levels = np.linspace(0, 65535, 2**12 if deep[0][-1] & 0x20 else 2**10)
        return levels.round().astype(np.uint16)[imagecodecs.avif_decode(data)]
    if image.mode == "L" and container == "GIF" and "transparency" in image.info:
        image = image.convert("LA")
    return np.array(image)


@_unlimited()
def _jpeg_frames(path: Path, image: Image.Image) -> int:
    """Further images are previews and gain maps, unless they are views or frames of the same size."""
    if "mp" not in image.info:
        return 1
    data, frames = path.read_bytes(), 1
    entries = getattr(JpegImagePlugin.jpeg_factory(BytesIO(data)), "mpinfo", {}).get(0xB002, [])
    for entry in entries[1:]:
        other = data[image.info["mpoffset"] + entry["DataOffset"] :][: entry["Size"]]
        is_frame = "Thumbnail" not in entry["Attribute"]["MPType"] and not _GAIN_MAP.search(other, 0, 2**17)
        if is_frame and other.startswith(b"\xff\xd8\xff"):  # editors cut the further images off, and leave their list
            header = JpegImagePlugin.JpegImageFile(BytesIO(other))
            frames += (header.size, header.mode) == (image.size, image.mode)
    return frames


def _is_lossy_webp(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(12)
        while (header := file.read(8)) and not header.startswith((b"VP8 ", b"VP8L")):
            size = int.from_bytes(header[4:], "little")
            file.seek(size + size % 2, 1)
    return header.startswith(b"VP8 ")


def write(path: Path, stored: Stored, container: str, quality: int | None) -> None:
    if (
        container not in ("WebP", "AVIF")
        and stored.colour == "RGB"
        and stored.bands == 4
        and stored.pixels[..., 3].min() == 255
    ):
        stored = replace(stored, pixels=stored.pixels[..., :3])
    if stored.pixels.dtype != bool and stored.palette is None:
        stored.require(container, ("uint8",), _BANDS[container])
    if max(stored.pixels.shape[:2]) > _LONGEST_SIDE.get(container, np.inf):
        raise UnsuitableError(f"is longer than the {_LONGEST_SIDE[container]} pixels of {container}. Write it as .png")
    lossy = container in ("JPEG", "AVIF") or (container == "WebP" and (stored.lossy or (quality and not stored.native)))
    options: dict[str, Any] = {"icc_profile": stored.icc, "exif": stored.exif, "xmp": stored.xmp, "dpi": stored.dpi}
    options = {name: value for name, value in options.items() if value}
    if (comment := (stored.native or {}).get("comment")) and is_safe("the comment", comment):
        options["comment"] = comment
    if stored.iptc:
        segment = b"Photoshop 3.0\0" + photoshop_block(stored.iptc)
        options["extra"] = b"\xff\xed" + struct.pack(">H", len(segment) + 2) + segment
    if container == "GIF":
        options["optimize"] = False  # which would renumber the palette
        if stored.palette is not None and stored.palette.shape[1] == 4:
            options["transparency"] = int(stored.palette[:, 3].argmin())
            stored = replace(stored, palette=stored.palette[:, :3])
    if container == "WebP":
        options |= {"lossless": not lossy, "exact": True}
    if lossy:
        options |= {"quality": quality or QUALITY, "subsampling": "4:4:4"}
        notice = "%s is lossy, so pixels outside the hole change slightly. PNG and TIFF keep them."
        logger.warning(notice, container, extra={"once": True})
    to_image(stored).save(path, container, **options)
