"""Array in, array out: value ranges, windows around holes and wrap-around, once for every model."""

from inpaintkit.fill.array import Progress, fill_array
from inpaintkit.fill.containers import unpack

__all__ = ["Progress", "fill_array", "unpack"]
