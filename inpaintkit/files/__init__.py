"""Files become arrays: images through the registered formats, and masks through one rule."""

from inpaintkit.files.masks import hole_from
from inpaintkit.files.reading import read, read_one, suffixes

__all__ = ["hole_from", "read", "read_one", "suffixes"]
