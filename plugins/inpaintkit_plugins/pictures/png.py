"""PNG. imagecodecs handles the pixels, since Pillow reads 16-bit colour as 8-bit; the other chunks are copied."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

from inpaintkit_plugins.pictures import pillow
from inpaintkit_plugins.pictures.metadata import is_safe
from inpaintkit_plugins.pictures.stored import Stored, check_header

Chunk = tuple[bytes, bytes]

_TEXT = {b"tEXt", b"zTXt", b"iTXt"}
_KEPT = {b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP", b"pHYs", b"sCAL", b"oFFs", b"pCAL", *_TEXT}
_LONGEST_TEXT = 2**24
_XMP = b"XML:com.adobe.xmp"
_HEADER_END = 33


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    start = 8
    while start + 12 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, start)
        yield kind, memoryview(data)[start + 8 : start + 8 + size]
        start += size + 12


def read(path: Path, max_megapixels: float) -> Stored:
    with pillow.open_header(path, "PNG") as image:
        check_header(*image.size, getattr(image, "n_frames", 1), max_megapixels)
        data = path.read_bytes()
        pixels = np.array(image) if image.mode in ("P", "1") else imagecodecs.png_decode(data)
        kept: list[Chunk] = []
        for kind, body in _chunks(data):
            if kind == b"eXIf":  # it may follow the pixels, where Pillow has not looked
                image.info["exif"] = bytes(body)
            elif kind in _TEXT and bytes(body).startswith(_XMP):
                image.info["xmp"] = _text(kind, bytes(body))[1]
            # ImageMagick's "raw profiles" are whole metadata blocks, thumbnails and all.
            elif kind in _KEPT and not bytes(body).startswith(b"Raw profile type"):
                kept.append((kind, bytes(body)))
        if "Raw profile type exif" in image.info:
            image.info.setdefault("exif", image.getexif().tobytes())
        stored = pillow.describe(image, pixels)
    stored.native, kinds = kept, {kind for kind, _ in kept}
    has_gamma = not kinds & {b"sRGB", b"iCCP"} and bool(kinds & {b"gAMA", b"cHRM", b"cICP"})
    stored.own_notes = ["text"] * bool(kinds & _TEXT) + ["gamma and primaries"] * has_gamma
    return stored


def _text(kind: bytes, body: bytes) -> tuple[str, bytes]:
    """The key and the text of a text chunk."""
    key, _, text = body.partition(b"\0")
    packed = kind == b"zTXt" or (kind == b"iTXt" and text.startswith(b"\1"))
    if kind != b"tEXt":
        text = text[1:] if kind == b"zTXt" else text[2:].split(b"\0", 2)[-1]
    with suppress(zlib.error):
        text = zlib.decompressobj().decompress(text, _LONGEST_TEXT) if packed else text
    return key.decode("latin-1"), text


def _is_safe(kind: bytes, body: bytes) -> bool:
    if kind not in _TEXT:
        return True
    key, text = _text(kind, body)
    return is_safe(f"the text {key!r}", text)


def _encode(stored: Stored) -> bytes:
    if stored.palette is not None or stored.pixels.dtype == bool:
        return _saved(pillow.to_image(stored))
    stored.require("PNG", ("uint8", "uint16"), {"grey": (1, 2), "RGB": (3, 4)})
    # On scans, this is five times as fast as zlib's default level, and a tenth larger.
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(stored.pixels), level=2, filter=imagecodecs.PNG.FILTER.UP))


def _saved(image: Image.Image, **options: object) -> bytes:
    buffer = BytesIO()
    image.save(buffer, "PNG", **options)
    return buffer.getvalue()


def _metadata(stored: Stored) -> list[Chunk]:
    chunks: list[Chunk] = [chunk for chunk in stored.native or [] if _is_safe(*chunk)]
    if stored.native is None and stored.icc:
        chunks.append((b"iCCP", b"ICC profile\0\0" + zlib.compress(stored.icc)))
    if stored.native is None and stored.dpi:
        chunks.append((b"pHYs", struct.pack(">IIB", *(round(dots / 0.0254) for dots in stored.dpi), 1)))
    if stored.exif:
        chunks.append((b"eXIf", stored.exif.removeprefix(b"Exif\0\0")))
    if stored.xmp:
        chunks.append((b"iTXt", _XMP + bytes(5) + stored.xmp))
    return chunks


def write(path: Path, stored: Stored) -> None:
    encoded = memoryview(_encode(stored))
    with path.open("wb") as file:
        file.write(encoded[:_HEADER_END])
        for kind, body in _metadata(stored):
            PngImagePlugin.putchunk(file, kind, body)
        file.write(encoded[_HEADER_END:])
