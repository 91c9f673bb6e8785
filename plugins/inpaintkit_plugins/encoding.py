"""Text files, as editors and spreadsheets save them."""

from pathlib import Path

from charset_normalizer import from_bytes


def encoding_of(data: bytes) -> str:
    """A codec that keeps a byte order mark as a character, so that the text can be written back as it came."""
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()  # unrestricted, it misreads short files
    return {b"\xff\xfe": "utf_16_le", b"\xfe\xff": "utf_16_be"}.get(data[:2], match.encoding if match else "utf_8")


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(encoding_of(data)).removeprefix("\ufeff")
