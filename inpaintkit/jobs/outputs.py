"""Where the results of one file go, and the rule that none replaces a file by accident."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from inpaintkit.errors import InpaintError
from inpaintkit.files.reading import format_of
from inpaintkit.interfaces import Raster
from inpaintkit.jobs import preview

logger = logging.getLogger(__name__)

UNCERTAINTY_SUFFIXES = (".tif", ".tiff", ".npy", ".png")


@dataclass(frozen=True)
class Outputs:
    filled: Path
    uncertainty: Path | None = None
    preview: Path | None = None

    def require_suitable(self, source: Path) -> None:
        """Call this before filling, so that a wrong name costs no time."""
        kind = format_of(source)
        if self.filled.suffix.lower() not in kind.details["suffixes"]:
            endings = " ".join(kind.details["suffixes"])
            raise InpaintError(f"{source} cannot be written as {self.filled.name}. End the name in one of: {endings}.")
        if self.uncertainty and self.uncertainty.suffix.lower() not in UNCERTAINTY_SUFFIXES:
            raise InpaintError(
                f"--uncertainty writes {', '.join(UNCERTAINTY_SUFFIXES)}, not '{self.uncertainty.name}'."
            )
        if self.preview:
            preview.require_suffix(self.preview)

    def uncertainties(self, rasters: list[Raster]) -> list[Path]:
        """One file for each raster; if there are several, with the raster's name."""
        if (path := self.uncertainty) is None:
            return []
        return [path] if len(rasters) == 1 else [path.with_stem(f"{path.stem}.{_tag(each)}") for each in rasters]

    def companion(self, raster: Raster) -> Path:
        """The picture that marks a log's filled cells."""
        return self.filled.with_name(".".join(filter(None, [self.filled.name, _tag(raster), "mask.png"])))


def _tag(raster: Raster) -> str:
    return re.sub(r"[^\w-]+", "_", raster.name)


def is_same(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()


def require_free(paths: list[Path], inputs: list[Path], overwrite: bool) -> None:
    """The first of `paths` is the filled file, which alone may replace an input."""
    for index, path in enumerate(paths):
        is_input = any(is_same(path, other) for other in inputs)
        if path.is_dir():
            raise InpaintError(f"{path} is a folder. Name a file.")
        if any(is_same(path, other) for other in paths[:index]) or (is_input and index):
            raise InpaintError(f"{path} is named for two different files. Give each its own name.")
        if path.exists() and not overwrite:
            raise InpaintError(f"{path} {'is an input' if is_input else 'exists'}. Add --overwrite to replace it.")


def write_companion(path: Path, hole: np.ndarray) -> None:
    """A 1-bit PNG in the log's own row and column order, white where a cell was filled."""
    Image.frombytes("1", hole.shape[::-1], np.packbits(hole, axis=1).tobytes()).save(path, "PNG")


def write_uncertainty(path: Path, doubt: np.ndarray) -> None:
    if path.suffix.lower() == ".npy":
        with path.open("wb") as file:
            np.save(file, doubt)
    elif path.suffix.lower() == ".png":
        peak = float(doubt.max()) or 1
        Image.fromarray(np.ceil(doubt / peak * 255).astype(np.uint8)).save(path)
        logger.info("In the picture of the uncertainty, white is %.4g. A .tif or .npy holds the values.", peak)
    else:
        import tifffile

        tifffile.imwrite(path, doubt, compression="zlib", metadata=None)
