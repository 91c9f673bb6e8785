"""Metadata without its embedded thumbnails, which would still show what was removed."""

import re
import struct

from PIL import ExifTags, Image

_JPEG_START = b"\xff\xd8\xff"
_IPTC = 0x0404
_XMP_PICTURES = rb"(?:xm?a?p:Thumbnails|xm?a?pGImg:image|GImage:Data|GDepth:Data)"


def holds_preview(value: object) -> bool:
    return isinstance(value, bytes) and _JPEG_START in value


def clean_exif(block: bytes) -> tuple[bytes, int]:
    """The block without previews, and the orientation that it gives. A block that no viewer could parse is dropped."""
    exif = Image.Exif()
    try:
        exif.load(block)
        # Pillow leaves out the thumbnail's directory. Cameras hide more previews in tags such as the maker note.
        for directory in (exif, exif.get_ifd(ExifTags.IFD.Exif) if ExifTags.IFD.Exif in exif else {}):
            for tag in [tag for tag, value in directory.items() if holds_preview(value)]:
                del directory[tag]
        return (exif.tobytes() if exif else b""), exif.get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, struct.error):
        return b"", 1


def clean_xmp(packet: bytes) -> bytes:
    packet = re.sub(rb"<(" + _XMP_PICTURES + rb")\b[^<>]*(?<!/)>.*?(?:</\1>|\Z)", b"", packet, flags=re.DOTALL)
    return re.sub(_XMP_PICTURES + rb"""\s*=\s*("[^"]*"|'[^']*')""", b"", packet)


def iptc_segment(resources: dict[int, bytes]) -> bytes:
    """A JPEG segment with the captions and credits from among Photoshop's resources, which also hold a thumbnail."""
    if not (iptc := resources.get(_IPTC)):
        return b""
    body = b"Photoshop 3.0\0" + struct.pack(">4sHHI", b"8BIM", _IPTC, 0, len(iptc)) + iptc + bytes(len(iptc) % 2)
    return b"\xff\xed" + struct.pack(">H", len(body) + 2) + body
