"""Holes from a folder of masks."""

from pathlib import Path

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Share, file_names, stretched_mask
from inpaintkit_plugins.holes.shapes import Tried


class Masks(Tried):
    """Each is stretched to the picture. White is the hole, or with `invert` black, as in NVIDIA's irregular masks."""

    def __init__(self, folder: str, invert: bool = False) -> None:
        self.paths = [Path(folder).expanduser() / name for name in file_names(Path(folder).expanduser())]
        self.invert = invert
        if not self.paths:
            raise InpaintError(f"Found no masks in {Path(folder).absolute()}.")

    def attempt(self, height: int, width: int, rng: np.random.Generator, share: Share) -> np.ndarray:
        return stretched_mask(self.paths[rng.integers(len(self.paths))], (height, width)) != self.invert
