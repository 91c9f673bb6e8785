"""Metadata without embedded pictures, which would still show what was removed. A field is judged by what it holds."""

import logging
import re
import struct
from collections.abc import Iterator
from typing import Any

from PIL import ExifTags, Image
from PIL.ExifTags import IFD, Base

logger = logging.getLogger("inpaintkit.plugins")

IPTC_RESOURCE = 0x0404
_SIGNATURE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|WEBPVP8|II\*\0|MM\0\*|ftyp(avif|hei)|jP  \r|BM..\0{6}", re.S)
_ENCODED = re.compile(rb"(?:[\w+/%-]{40,}+=*+(?:\s|&#\w+;|\\[nr/])*+)++(?:[\w+/]++=*+(?![\w:]))?")  # Base64 or hex
_LONGEST_CODE, _LONGEST_BINARY = 160, 1024
_XMP_PICTURES = rb"(?:xm?a?p:Thumbnails|xm?a?pGImg:image|GImage:Data|GDepth:Data|Container:Directory|hdrgm:\w+)"
# How the old file's pixels were stored.
_EXIF_LAYOUT = {256, 257, 258, 259, 262, 273, 277, 278, 279, 284, 330, 513, 514}


def holds_picture(value: object) -> bool:
    """Whether it holds a picture file, or more encoded or binary data than a note would."""
    data = value.encode(errors="replace") if isinstance(value, str) else value
    if not isinstance(data, bytes):
        return False
    if _SIGNATURE.search(data):
        return True
    text = data.replace(b"\0", b"")  # as in UTF-16
    return without_encoded(text) != text or (len(text) > _LONGEST_BINARY and not _is_text(data))


def _is_text(data: bytes) -> bool:
    """Text has word breaks and few control codes, in any encoding."""
    sample = data[:65536].replace(b"\0", b"")
    controls = len(sample) - len(sample.translate(None, bytes([*range(1, 9), *range(14, 27)])))
    return controls < len(sample) / 100 < len(re.findall(rb"[\s,<]|[\xe3-\xe9][\x80-\xbf]{2}", sample))


def without_encoded(text: bytes) -> bytes:
    return _ENCODED.sub(lambda run: b"" if len(run[0]) > _LONGEST_CODE else run[0], text)


def is_safe(name: str, value: object) -> bool:
    if unsafe := holds_picture(value):
        logger.info("Left out %s, which may hold a copy of the picture.", name, extra={"once": True})
    return not unsafe


def parsed_exif(block: bytes) -> Image.Exif:
    """Empty for a block that no viewer could parse."""
    exif = Image.Exif()
    try:
        exif.load(block)
        for code in {IFD.Exif, IFD.GPSInfo} & exif.keys():
            exif.get_ifd(code)
    except SyntaxError, struct.error:
        return Image.Exif()
    return exif


def clean_exif(block: bytes, size: tuple[int, int], upright: bool) -> bytes:
    """For a picture of `size`. Pillow leaves out the thumbnail's own directory."""
    exif = parsed_exif(block)
    directories: list[Any] = [exif, *(exif.get_ifd(code) for code in {IFD.Exif, IFD.GPSInfo} & exif.keys())]
    for directory in directories:
        for tag, value in list(directory.items()):
            name = f"the EXIF field {ExifTags.TAGS.get(tag, tag)}"
            if tag in _EXIF_LAYOUT or (upright and tag == Base.Orientation) or not is_safe(name, value):
                del directory[tag]
            elif tag in (Base.ExifImageWidth, Base.ExifImageHeight):
                directory[tag] = size[tag == Base.ExifImageHeight]
    return exif.tobytes() if exif else b""


def clean_xmp(packet: bytes, upright: bool) -> bytes:
    names = _XMP_PICTURES + rb"|tiff:Orientation" * upright
    packet = re.sub(rb"<(" + names + rb")\b[^<>]*(?<!/)>.*?(?:</\1>|\Z)", b"", packet, flags=re.DOTALL)
    return without_encoded(re.sub(rb"(?:" + names + rb""")\s*=\s*("[^"]*"|'[^']*')""", b"", packet))


def clean_iptc(block: bytes) -> bytes:
    """The captions and credits. Datasets 2:200 and up, and the later records, are for previews."""
    return b"".join(
        whole
        for record, number, whole in _datasets(block)
        if (record, number) < (2, 200) or ((record, number) > (2, 202) and record == 2)
        if (record, number) != (2, 125) and is_safe(f"the IPTC field {record}:{number}", whole[5:])
    )


def _datasets(block: bytes) -> Iterator[tuple[int, int, bytes]]:
    start = 0
    while block[start : start + 1] == b"\x1c" and start + 5 <= len(block):
        record, number, size = struct.unpack_from(">BBH", block, start + 1)
        if size > 0x7FFF:  # it counts the bytes of the true size
            size = (extra := size - 0x8000) + int.from_bytes(block[start + 5 : start + 5 + extra])
        yield record, number, block[start : start + 5 + size]
        start += 5 + size


def photoshop_block(iptc: bytes) -> bytes:
    return struct.pack(">4sHHI", b"8BIM", IPTC_RESOURCE, 0, len(iptc)) + iptc + bytes(len(iptc) % 2)
