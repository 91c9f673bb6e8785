"""A user's own masks: paired with the images by name, or else dealt out to them."""

from functools import cache
from pathlib import Path

import numpy as np

from inpaintkit.datasets import file_names
from inpaintkit.errors import InpaintError
from inpaintkit.interfaces import Item, MaskFolder, read_labels, stretched_mask


class Masks:
    def __init__(self, path: Path, images: list[Item], their_folder: Path | None) -> None:
        self.folder, self.names = (path.parent, [path.name]) if path.is_file() else (path, file_names(path))
        self.root, self.pairing = their_folder, cache(MaskFolder)
        if their_folder and path.resolve() == their_folder.resolve():  # an image is not its own mask
            self.names = sorted(set(self.names) - {image.name for image in images})
        if not self.names:
            raise InpaintError(f"Found no masks in {path}.")
        offered = {self.folder / name for name in self.names}
        self.paired = any(offered.intersection(self._folder_of(i.name).candidates(self._path(i.name))) for i in images)

    def _path(self, image: str) -> Path:
        return (self.root or Path()) / image

    def _folder_of(self, image: str) -> MaskFolder:
        """Masks lie in one folder, or in subfolders named like their images'."""
        mirrored = (self.folder / image).parent
        return self.pairing(mirrored if mirrored.is_dir() else self.folder)

    def hole(self, image: str, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        if self.paired:
            return read_labels(self._folder_of(image).mask_for(self._path(image)), self._path(image), shape).hole
        return stretched_mask(self.folder / self.names[rng.integers(len(self.names))], shape)
