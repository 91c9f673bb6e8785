"""Find a dataset by name or folder."""

import json
from collections import defaultdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from inpaintkit import files, registry
from inpaintkit.errors import InpaintError, suggestion
from inpaintkit.files.pairing import MaskFolder, is_companion
from inpaintkit.hub.config import check_format
from inpaintkit.interfaces import Dataset, Item, ReadOptions, Split

AS_STORED = ReadOptions()
SPLIT = "inpaintkit-split.json"
"""In a folder, it stands for `train/` and `test/`: it lists those files of another folder, its "root"."""


def file_item(
    folder: Path, name: str, source: str | None = None, options: ReadOptions = AS_STORED, domain: str | None = None
) -> Item:
    """The file `name` in `folder`, read as `fill` would read it. By default it is its own source."""
    return Item(name, source or name, partial(files.read_one, folder / name, options), domain)


def file_names(folder: Path) -> list[str]:
    """The sorted relative paths of all that an installed format reads under `folder`, leaving out hidden files."""
    suffixes = files.suffixes()
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in suffixes)
    visible = (path for path in found if not any(part.startswith(".") for part in path.parts))
    return sorted(path.as_posix() for path in visible if (folder / path).is_file())


def stretched_mask(path: Path, shape: tuple[int, int]) -> np.ndarray:
    """The hole that a mask file marks, at another height and width."""
    values = files.read(path).rasters[0].values
    hole = files.hole_from(values, (values.shape[0], values.shape[1]))
    return cv2.resize(hole.astype(np.uint8), shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0


class Folder(Dataset):
    """Every readable file of a folder. One that holds `train/` and `test/` is split that way."""

    root: Path

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.is_split = (root / SPLIT).is_file() or ((root / "train").is_dir() and (root / "test").is_dir())
        self.where = f"inpaintkit reads {', '.join(sorted(files.suffixes()))}."

    def items(self, split: Split) -> list[Item]:
        if (self.root / SPLIT).is_file():
            listed = json.loads((self.root / SPLIT).read_bytes())
            check_format(listed.get("format"), 1, self.root / SPLIT)
            return [file_item(Path(listed["root"]), name, None, self.options) for name in listed[split]]
        folder = self.root / split if self.is_split else self.root
        names = file_names(folder)
        by_parent = defaultdict(list)
        for name in names:
            by_parent[(folder / name).parent].append(folder / name)
        masks = {mask for parent, paths in by_parent.items() for mask in MaskFolder(parent).claimed_by(paths)}
        pictures = (
            name for name in names if (folder / name).resolve() not in masks and not is_companion(folder / name)
        )
        return [file_item(folder, name, None, self.options) for name in pictures]

    def subset(self, split: Split) -> str:
        return f"the folder's {split}/" if self.is_split else "the whole folder"

    def keep_out(self, output: Path) -> None:
        if not self.is_split and output.resolve().is_relative_to(self.root.resolve()):
            raise InpaintError(
                f"{output} lies inside {self.root}, where its files would be taken for data. Move it out."
            )


def find(name: str | Path, data_root: str | Path | None = None) -> Dataset:
    """A registered dataset, else a folder as given or under `data_root`."""
    under_root = None if data_root is None else Path(data_root) / name
    if isinstance(name, str) and name in registry.names("dataset"):
        return registry.find("dataset", name).create(under_root)
    for folder in (Path(name), under_root):
        if folder is not None and folder.is_dir():
            return Folder(folder)
    raise InpaintError(
        f"'{name}' is neither a dataset nor a folder. {suggestion(str(name), registry.names('dataset'))}"
    )


def items(
    name: str | Path, split: Split, data_root: str | Path | None = None, options: ReadOptions = AS_STORED
) -> list[Item]:
    """The images of one split. Having none is an error that says where to get them."""
    dataset = find(name, data_root)
    dataset.options = options
    if found := dataset.items(split):
        return found
    if dataset.root is None:
        raise InpaintError(f"The dataset '{name}' needs `data_root`, a folder that holds {name}/. {dataset.where}")
    raise InpaintError(f"Found no {split} images of '{name}' in {dataset.root}. {dataset.where}")


def download(name: str, data_root: str | Path, split: Split = "test") -> Path:
    """Fetch a registered dataset into its folder under `data_root`, and return that folder."""
    dataset = registry.find("dataset", name).create(Path(data_root) / name)
    if not dataset.items(split):
        try:
            dataset.download(split)
        except (OSError, RuntimeError) as error:  # torchvision reports a bad checksum as a RuntimeError
            raise InpaintError(f"Could not download '{name}': {error}. {dataset.where}") from error
    return dataset.root
