"""What every picture container reads into and writes from."""

from dataclasses import dataclass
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
    dpi: tuple[float, float] | None = None
    nodata: float | None = None
    georeferenced: bool = False
    lossy: bool = False
    native: Any = None
    """What only the container that read the file can write back."""

    @property
    def bands(self) -> int:
        return self.pixels.shape[2] if self.pixels.ndim == 3 else 1

    def require(self, container: str, types: tuple[str, ...], bands: dict[Colour, tuple[int, ...]]) -> None:
        if self.pixels.dtype.name not in types or self.bands not in bands.get(self.colour, ()):
            alpha = " with alpha" if (self.colour, self.bands) in (("grey", 2), ("RGB", 4)) else ""
            kind = f"{self.pixels.dtype.name} {self.colour} pixels{alpha}"
            raise UnsuitableError(f"has {kind}, which {container} cannot hold. Write it as .tif")


def check_header(width: int, height: int, frames: int, max_megapixels: float) -> None:
    if frames > 1:
        raise UnsuitableError(f"has {frames} pages or frames. Save each as a file of its own")
    if width * height > max_megapixels * 1e6:
        raise UnsuitableError(
            f"is {width}x{height} pixels, over the limit of {max_megapixels:g} megapixels. `max_megapixels` lifts it"
        )
