"""A user's own masks: paired with the images by name, or else dealt out to them."""

from pathlib import Path, PurePosixPath

import cv2
import numpy as np

from inpaintkit import files
from inpaintkit.datasets import file_names
from inpaintkit.errors import InpaintError
from inpaintkit.interfaces import Item


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


class Masks:
    def __init__(self, path: Path, images: list[Item], their_folder: Path | None) -> None:
        self.folder, self.names = (path.parent, [path.name]) if path.is_file() else (path, file_names(path))
        if their_folder and path.resolve() == their_folder.resolve():  # an image is not its own mask
            self.names = sorted(set(self.names) - {image.name for image in images})
        if not self.names:
            raise InpaintError(f"Found no masks in {path}.")
        self.by_stem: dict[str, list[str]] = {}
        for name in self.names:
            self.by_stem.setdefault(_stem(name), []).append(name)
        self.paired = any(self._named_after(image.name) for image in images)

    def _named_after(self, image: str) -> list[str]:
        stems = _stem(image), PurePosixPath(_stem(image)).name
        keys = (stem + ending for stem in stems for ending in ("_mask", ""))
        return next((self.by_stem[key] for key in keys if key in self.by_stem), [])

    def hole(self, image: str, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        if self.paired:
            names = self._named_after(image)
            if len(names) != 1:
                raise InpaintError(f"It needs one mask of its name in {self.folder}, and has {len(names)}.")
            return files.hole_from(self.folder / names[0], shape)
        values = files.read(self.folder / self.names[rng.integers(len(self.names))]).rasters[0].values
        hole = files.hole_from(values, (values.shape[0], values.shape[1]))
        return cv2.resize(hole.astype(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0
