"""Find a dataset by name or folder, and bring its images to one scale."""

from functools import partial
from pathlib import Path

import numpy as np

from inpaintkit import bands, files, registry
from inpaintkit.errors import InpaintError, suggestion
from inpaintkit.interfaces import Dataset, Item, Raster, ReadOptions, Split

AS_STORED = ReadOptions()


def _read_one(path: Path, options: ReadOptions) -> Raster:
    first, *others = files.read(path, options).rasters
    if others:
        names = ", ".join(raster.name for raster in (first, *others))
        raise InpaintError(f"{path} holds several images ({names}). Pick one with --channel.")
    return first


def file_item(folder: Path, name: str, source: str | None = None, options: ReadOptions = AS_STORED) -> Item:
    """The file `name` in `folder`, read as `fill` would read it. By default it is its own source."""
    return Item(name, source or name, partial(_read_one, folder / name, options))


def file_names(folder: Path) -> list[str]:
    """The sorted relative paths of all that an installed format reads under `folder`, leaving out hidden files."""
    suffixes = files.suffixes()
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in suffixes)
    visible = (path for path in found if not any(part.startswith(".") for part in path.parts))
    return sorted(path.as_posix() for path in visible if (folder / path).is_file())


class Folder(Dataset):
    """Every readable file of a folder. One that holds `train/` and `test/` is split that way."""

    root: Path

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.is_split = (root / "train").is_dir() and (root / "test").is_dir()
        self.where = f"inpaintkit reads {', '.join(sorted(files.suffixes()))}."

    def items(self, split: Split) -> list[Item]:
        folder = self.root / split if self.is_split else self.root
        names = file_names(folder)
        masks = {name.rpartition(".")[0] + ending for name in names for ending in ("_mask", ".mask")}
        return [file_item(folder, name, None, self.options) for name in names if name.rpartition(".")[0] not in masks]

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
        raise InpaintError(f"The dataset '{name}' needs --data-root, a folder that holds {name}/. {dataset.where}")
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


def _stretch(values: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Spread the measured range over [0, 1], so that neither units nor a few spikes set the scale."""
    low, high = np.quantile(measured, (0.001, 0.999))
    white = 65535 if values.dtype == np.uint16 else 1
    if measured.min() >= 0 and measured.max() <= white and high - low > white / 4:  # an ordinary picture
        return values / np.float32(white)
    values = np.clip(values, low, high)
    if values.dtype.kind == "f" and low > 0 and high > 100 * low:  # decades, as in resistivity
        values, low, high = np.log(values), np.log(low), np.log(high)
    return (values - low) / (high - low or 1)


def to_unit(raster: Raster) -> tuple[np.ndarray, np.ndarray | None]:
    """Float32 height x width x 3 in [0, 1], and the gaps if there are any. Gaps hold 0; alpha is left out."""
    values = bands.colours(raster.values)
    gaps = ~np.isfinite(values).all(2) if values.dtype.kind == "f" else np.zeros(values.shape[:2], bool)
    if raster.missing is not None:
        gaps |= raster.missing
    if values.dtype == np.uint8:
        unit = values / np.float32(255)
    elif values.dtype == bool or gaps.all():
        unit = values.astype(np.float32)
    else:
        unit = _stretch(values, values[~gaps]).astype(np.float32)
    unit[gaps] = 0
    return unit if unit.shape[2] == 3 else unit.repeat(3, 2), gaps if gaps.any() else None
