"""What every picture container reads into and writes from."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from inpaintkit import InpaintError

Colour = Literal["grey", "RGB", "CMYK", "multi-band"]


class UnsuitableError(InpaintError):
    """Why a picture cannot be read or written. The message goes on from the file's name."""


@dataclass
class Stored:
    pixels: np.ndarray
    """Height x width [x channels] in the file's own row order; indices, if there is a palette."""
    colour: Colour
    palette: np.ndarray | None = None
    orientation: int = 1
    icc: bytes | None = None
    exif: bytes = b""
    xmp: bytes = b""
    iptc: bytes = b""
    dpi: tuple[float, float] | None = None
    nodata: float | None = None
    masked: np.ndarray | None = None
    """The pixels that the file's own mask marks as holding no data."""
    georeferenced: bool = False
    lossy: bool = False
    native: Any = None
    """What only the container that read the file can write back."""
    own_notes: list[str] = field(default_factory=list)
    """What a user would miss of that in another container."""

    @property
    def bands(self) -> int:
        return self.pixels.shape[2] if self.pixels.ndim == 3 else 1

    def require(self, container: str, types: tuple[str, ...], bands: dict[Colour, tuple[int, ...]]) -> None:
        if self.pixels.dtype.name not in types or self.bands not in bands.get(self.colour, ()):
            alpha = " with alpha" if (self.colour, self.bands) in (("grey", 2), ("RGB", 4)) else ""
            kind = f"{self.pixels.dtype.name} {self.colour} pixels{alpha}"
            raise UnsuitableError(f"has {kind}, which {container} cannot hold. Write it as .tif")


def check_header(width: int, height: int, frames: int, max_megapixels: float, bands: int = 1) -> None:
    if frames > 1:
        raise UnsuitableError(f"has {frames} pages or frames. Save each as a file of its own")
    if width * height * max(bands / 4, 1) > max_megapixels * 1e6:
        size, counted = f"{width}x{height} pixels", f"{max_megapixels:g} megapixels"
        if bands > 4:
            size, counted = f"{size} of {bands} bands", f"{counted} of four bands"
        raise UnsuitableError(f"is {size}, over the limit of {counted}. `max_megapixels` lifts it")
