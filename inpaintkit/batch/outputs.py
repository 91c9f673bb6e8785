"""Where the results of one file go, and the rule that none replaces a file by accident."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from inpaintkit.errors import InpaintError
from inpaintkit.files.reading import format_of, suffixes
from inpaintkit.fill import preview
from inpaintkit.interfaces import Raster

logger = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]
UNCERTAINTY_SUFFIXES = (".tif", ".tiff", ".npy", ".png")


@dataclass(frozen=True)
class Outputs:
    filled: Path
    uncertainty: Path | None = None
    preview: Path | None = None

    def require_suitable(self, input: Path) -> None:
        """Call this before filling, so that a wrong name costs no time."""
        details = format_of(input).details
        if self.filled.suffix.lower() not in (writes := details.get("writes", details["suffixes"])):
            endings = f"{' '.join(writes)}, or give `format` for a folder"
            raise InpaintError(f"{input} cannot be written as {self.filled.name}. End the name in one of: {endings}.")
        if self.uncertainty and self.uncertainty.suffix.lower() not in UNCERTAINTY_SUFFIXES:
            raise InpaintError(
                f"`uncertainty` writes {', '.join(UNCERTAINTY_SUFFIXES)}, not '{self.uncertainty.name}'."
            )
        if self.preview:
            preview.require_suffix(self.preview)

    def uncertainties(self, rasters: list[Raster]) -> list[Path]:
        """One file for each raster; if there are several, with the raster's name."""
        if (path := self.uncertainty) is None:
            return []
        return [path] if len(rasters) == 1 else [path.with_stem(f"{path.stem}.{_tag(each)}") for each in rasters]

    def of_samples(self, count: int | None) -> list[Outputs]:
        """With several samples, each file's name gets its sample's number."""
        if (count or 1) == 1:
            return [self]

        def numbered(path: Path, number: int) -> Path:
            return path.with_stem(f"{path.stem}-{number}")

        return [
            Outputs(
                numbered(self.filled, n), *(path and numbered(path, n) for path in (self.uncertainty, self.preview))
            )
            for n in range(1, (count or 1) + 1)
        ]


def is_folder(output: PathLike) -> bool:
    return Path(output).is_dir() or os.fspath(output).endswith(("/", os.sep)) or not Path(output).suffix


def require_folder(folder: Path) -> None:
    if not folder.is_dir() and (folder.exists() or folder.suffix.lower() in suffixes()):
        raise InpaintError(f"The results of several files go into a folder, but {folder} names a file.")


def inside(folder: Path, path: Path, format: str | None) -> Path:
    return folder / (f"{path.stem}.{format.lstrip('.')}" if format else path.name)


def require_distinct(targets: dict[Path, Path]) -> Callable[[Path], None]:
    """A check, for one input at a time, that no other has the same output."""
    claims = Counter(target.name.casefold() for target in targets.values())

    def check(path: Path) -> None:
        if claims[targets[path].name.casefold()] > 1:
            raise InpaintError(f"{path} and another input would both become {targets[path]}. Do them separately.")

    return check


def _tag(raster: Raster) -> str:
    return re.sub(r"[^\w-]+", "_", raster.name)


def is_same(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()


def require_free(fills: list[Path], others: list[Path], inputs: list[Path], overwrite: bool) -> None:
    """Only the filled files may replace an input."""
    paths = fills + others
    for index, path in enumerate(paths):
        is_input = any(is_same(path, other) for other in inputs)
        if path.is_dir():
            raise InpaintError(f"{path} is a folder. Name a file.")
        if any(is_same(path, other) for other in paths[:index]) or (is_input and index >= len(fills)):
            raise InpaintError(f"{path} is named for two different files. Give each its own name.")
        if path.exists() and not overwrite:
            raise InpaintError(f"{path} {'is an input' if is_input else 'exists'}. Add `overwrite=True` to replace it.")


def write_uncertainty(path: Path, uncertainty: np.ndarray) -> None:
    if path.suffix.lower() == ".npy":
        with path.open("wb") as file:
            np.save(file, uncertainty)
    elif path.suffix.lower() == ".png":
        peak = float(uncertainty.max()) or 1
        Image.fromarray(np.ceil(uncertainty / peak * 255).astype(np.uint8)).save(path)
        logger.info("In the picture of the uncertainty, white is %.4g. A .tif or .npy holds the values.", peak)
    else:
        import tifffile

        tifffile.imwrite(path, uncertainty, compression="zlib", metadata=None)
