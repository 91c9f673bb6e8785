"""Text files, as editors and spreadsheets save them."""

from math import inf
from pathlib import Path

from charset_normalizer import from_bytes


def encoding_of(data: bytes) -> str:
    """A codec that keeps a byte order mark as a character, so that the text can be written back as it came."""
    # Left to rank all encodings by how natural the text looks, it misreads short files and tables of numbers.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=inf)
    fitting = [name for match in matches for name in match.could_be_from_charset]
    unmarked = "cp1252" if "cp1252" in fitting and "utf_8" not in fitting else "utf_8"
    return {b"\xff\xfe": "utf_16_le", b"\xfe\xff": "utf_16_be"}.get(data[:2], unmarked)


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(encoding_of(data)).removeprefix("\ufeff")
