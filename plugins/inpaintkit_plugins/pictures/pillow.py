"""JPEG, WebP and BMP, and the headers of PNG, through Pillow."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import BmpImagePlugin, Image, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

from inpaintkit_plugins.pictures.metadata import clean_exif, clean_xmp, iptc_segment
from inpaintkit_plugins.pictures.stored import Colour, Stored, UnsuitableError, check_header

logger = logging.getLogger("inpaintkit.plugins")

QUALITY = 95
_LONGEST_SIDE = {"JPEG": 65500, "WebP": 16383}
_BANDS: dict[str, dict[Colour, tuple[int, ...]]] = {
    "JPEG": {"grey": (1,), "RGB": (3,), "CMYK": (4,)},
    "WebP": {"grey": (1, 2), "RGB": (3, 4)},
    "BMP": {"grey": (1,), "RGB": (3,)},
}
# These classes, unlike Image.open, leave the size limit to us.
_OPENERS: dict[str, Any] = {
    "PNG": PngImagePlugin.PngImageFile,
    "JPEG": JpegImagePlugin.JpegImageFile,
    "WebP": WebPImagePlugin.WebPImageFile,
    "BMP": BmpImagePlugin.BmpImageFile,
}


def open_header(path: Path, container: str) -> Image.Image:
    return _OPENERS[container](str(path))


def describe(image: Image.Image, pixels: np.ndarray) -> Stored:
    palette = None
    if image.mode == "P":
        image.apply_transparency()
        mode = "RGBA" if image.has_transparency_data else "RGB"
        palette = np.array(image.getpalette(mode), np.uint8).reshape(-1, len(mode))
    bands = np.atleast_3d(pixels).shape[2]
    colour: Colour = "CMYK" if image.mode == "CMYK" else "RGB" if palette is not None or bands > 2 else "grey"
    exif, orientation = clean_exif(image.info.get("exif", b""))
    xmp = clean_xmp(image.info.get("xmp", b""))
    return Stored(pixels, colour, palette, orientation, image.info.get("icc_profile"), exif, xmp, image.info.get("dpi"))


def to_image(stored: Stored) -> Image.Image:
    image = Image.fromarray(stored.pixels, "CMYK" if stored.colour == "CMYK" else None)
    if stored.palette is not None:
        image.putpalette(stored.palette.tobytes(), "RGBA"[: stored.palette.shape[1]])
    return image


def read(path: Path, container: str, max_megapixels: float) -> Stored:
    with open_header(path, container) as image:
        check_header(*image.size, _frames(image), max_megapixels)
        stored = describe(image, np.array(image))
        stored.lossy = container == "JPEG" or (container == "WebP" and _is_lossy_webp(path))
        stored.native = {"comment": image.info.get("comment"), "extra": iptc_segment(image.info.get("photoshop", {}))}
        return stored


def _frames(image: Any) -> int:
    """A JPEG's further images are previews and gain maps, unless they are views or frames of the same size."""
    if image.format != "JPEG" or "mp" not in image.info:
        return getattr(image, "n_frames", 1)
    image.fp.seek(0)
    whole: Any = JpegImagePlugin.jpeg_factory(image.fp)
    sizes = []
    for frame in range(getattr(whole, "n_frames", 1)):
        whole.seek(frame)
        if not frame or "Thumbnail" not in whole.mpinfo[0xB002][frame]["Attribute"]["MPType"]:
            sizes.append((whole.size, whole.mode))
    return sizes.count(sizes[0])


def _is_lossy_webp(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(12)
        while (header := file.read(8)) and not header.startswith((b"VP8 ", b"VP8L")):
            size = int.from_bytes(header[4:], "little")
            file.seek(size + size % 2, 1)
    return header.startswith(b"VP8 ")


def write(path: Path, stored: Stored, container: str, quality: int | None) -> None:
    if container != "WebP" and stored.colour == "RGB" and stored.bands == 4 and stored.pixels[..., 3].min() == 255:
        stored = replace(stored, pixels=stored.pixels[..., :3])
    if stored.pixels.dtype != bool and stored.palette is None:
        stored.require(container, ("uint8",), _BANDS[container])
    if max(stored.pixels.shape[:2]) > _LONGEST_SIDE.get(container, np.inf):
        raise UnsuitableError(f"is longer than the {_LONGEST_SIDE[container]} pixels of {container}. Write it as .png")
    lossy = container == "JPEG" or (container == "WebP" and (stored.lossy or (bool(quality) and not stored.native)))
    options: dict[str, Any] = {"icc_profile": stored.icc, "exif": stored.exif, "xmp": stored.xmp, "dpi": stored.dpi}
    options = {name: value for name, value in (options | (stored.native or {})).items() if value}
    if container == "WebP":
        options |= {"lossless": not lossy, "exact": True}
    if lossy:
        options |= {"quality": quality or QUALITY, "subsampling": "4:4:4"}
        notice = "%s is lossy, so pixels outside the hole change slightly. PNG and TIFF keep them."
        logger.warning(notice, container, extra={"once": True})
    to_image(stored).save(path, container, **options)
